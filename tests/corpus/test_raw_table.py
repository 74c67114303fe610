import csv
import io
import random

import openpyxl
import pytest

from amscluster import InputError
from amscluster.corpus.tables.formats import read_raw_table


def rows_of(raw):
    return [list(row.values()) for row in raw.table.to_pylist()]


@pytest.mark.parametrize("seed", range(30))
def test_whatever_the_csv_module_writes_comes_back(save, small_blocks, seed):
    rng = random.Random(seed)
    marks = ["a", "文", " ", ",", ";", "\t", '"', "\n", "\r\n", "0"]
    rows = [
        [f"0{n}", *("".join(rng.choices(marks, k=rng.randrange(12))) for _ in range(2))]
        for n in range(150)
    ]
    file = io.StringIO()
    csv.writer(
        file,
        delimiter=rng.choice(",;\t|"),
        lineterminator="\r\n",
        quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    ).writerows([["id", "title", "text"], *rows])
    raw = read_raw_table(save("a.csv", file.getvalue()))
    assert rows_of(raw) == rows
    assert list(raw.row_numbers) == list(range(2, 152))


@pytest.mark.parametrize(
    ("content", "names", "first_row"),
    [
        ("1.5,2\n3.5,4\n", ["column1", "column2"], 1),
        ("x,y\n1.5,2\n3.5,4\n", ["x", "y"], 2),
        ("My table\n\nx,y\n1.5,2\n\n3.5,4\n,\n", ["x", "y"], 4),
        ("Exported,2024\nRows,2\n\nx,y\n1.5,2\n3.5,4\n", ["x", "y"], 5),
        ("sep=;\nx;y\n1.5;2\n3.5;4\n", ["x", "y"], 3),
        ("x, y\n1.5, 2\n3.5, 4\n", ["x", "y"], 2),
        (",x,y,\n,1.5,2,\n,3.5,4,\n", ["x", "y"], 2),
        ("x,x\r1.5,2\r3.5,4", ["x", "x.1"], 2),
        ("2019,2020\n1.5,2\n3.5,4\n", ["2019", "2020"], 2),
        (",y\n1.5,2\n3.5,4\n", ["column1", "y"], 2),
        ("Title\nx,y\n1.5,2\n3.5,4\n", ["x", "y"], 3),
        ("x y\n1.5 2\n3.5 4\n", ["x", "y"], 2),
        ("  1.5   2\n  3.5   4\n", ["column1", "column2"], 1),
    ],
)
def test_layouts(save, content, names, first_row):
    raw = read_raw_table(save("a.csv", content))
    assert raw.table.column_names == names
    assert rows_of(raw) == [["1.5", "2"], ["3.5", "4"]]
    assert raw.row_numbers[0] == first_row


@pytest.mark.parametrize("header", ["", "a;b\n"])
def test_decimal_commas_do_not_split(save, header):
    assert rows_of(read_raw_table(save("a.csv", header + "1,5;2,5\n3,5;4,5\n"))) == [
        ["1,5", "2,5"],
        ["3,5", "4,5"],
    ]


def test_a_first_row_with_gaps_or_a_class_is_data(save):
    assert len(read_raw_table(save("a.csv", "1,,,\n1,2,3,4\n5,6,7,8\n")).table) == 3
    assert len(read_raw_table(save("b.csv", "1,2,text\n3,4,text\n5,6,image\n")).table) == 3


def test_stray_quotes_swallow_no_rows(save):
    rows = [["1", '"Yes," he said'], ["2", '"An open quote'], ["3", "plain"], ["4", 'a 5" disk']]
    content = "id\ttext\n" + "".join("\t".join(row) + "\n" for row in rows)
    assert rows_of(read_raw_table(save("a.tsv", content))) == rows


@pytest.mark.parametrize(
    ("row", "cause"), [("9,one, two", "more cells"), ('9,"one, two', "quote that is not closed")]
)
def test_a_broken_row_is_named(save, small_blocks, row, cause):
    with pytest.raises(InputError, match=f"row 102, has .*{cause}"):
        read_raw_table(save("a.csv", "id,text\n" + '1,"fine"\n' * 100 + row + '\n2,"fine"\n'))


def test_short_rows_are_padded(save):
    raw = read_raw_table(save("a.csv", "id,text,label\n1,a,x\n2,b\n"))
    assert rows_of(raw) == [["1", "a", "x"], ["2", "b", ""]]


def test_workbook_keeps_numbers_and_shows_errors(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("data")
    for row in (["Survey"], [], ["x", "y", "z"], [1, 0.1, "#DIV/0!"], [], [2, None, 3]):
        sheet.append([None, *row])
    book.save(tmp_path / "a.xlsx")
    raw = read_raw_table(tmp_path / "a.xlsx")
    assert raw.table.to_pydict() == {"x": [1, 2], "y": [0.1, None], "z": ["#DIV/0!", "3"]}
    assert raw.row_numbers == [4, 6]
    assert "'Sheet'" in caplog.text
