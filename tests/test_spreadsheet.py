import csv
import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from amscluster.util.parquet_files import write_parquet
from amscluster.util.spreadsheet import CsvWriter, write_csv


def read(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-A1", "-1+1", "@SUM(1)", " =1", "\t=1", "＝1"])
def test_no_cell_or_header_is_a_formula(tmp_path, cell):
    table = pa.table({cell: [cell], "coded": pa.array([cell]).dictionary_encode()})
    write_csv(table, tmp_path / "a.csv")
    assert read(tmp_path / "a.csv") == [[f"'{cell}", "coded"], [f"'{cell}"] * 2]
    write_parquet(table, tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet").equals(table)


def test_other_values_come_back(tmp_path):
    table = pa.table(
        {
            "id": ["007", '体育, "a"\nb'],
            "cluster": [-1, None],
            "typed": ["-1.5", None],
            "words": [["一", "b"], None],
            "record": [{"a": 1}, None],
            "day": [datetime.date(2024, 1, 2), None],
            "bytes": [b"\xff", None],
            "nothing": [None, None],
        }
    )
    write_csv(table, tmp_path / "a.csv")
    assert read(tmp_path / "a.csv")[1:] == [
        ["007", "-1", "-1.5", '["一", "b"]', '{"a": 1}', "2024-01-02", "ff", ""],
        ['体育, "a"\nb', *[""] * 7],
    ]


def test_a_stream_appears_whole_or_not_at_all(tmp_path):
    table, path = pa.table({"a": ["x"]}), tmp_path / "a.csv"
    with CsvWriter(path, table.schema) as writer:
        for part in (table, table.slice(0, 0), pa.concat_tables([table, table])):
            writer.write(part)
        assert not path.exists()
    with pytest.raises(KeyError), CsvWriter(path, table.schema) as writer:
        writer.write(table)
        raise KeyError
    assert read(path) == [["a"], ["x"], ["x"], ["x"]]
    assert list(tmp_path.iterdir()) == [path]
