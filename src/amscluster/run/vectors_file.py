"""A file of users' own vectors: .npy, or a table of numbers."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from amscluster.corpus.files import check_exists, file_format
from amscluster.topics.documents import checked_vectors
from amscluster.util.arrays import as_text
from amscluster.util.errors import InputError


class VectorsFile:
    """Rows are found by id where the file has ids, and are otherwise in the input's order."""

    def __init__(self, path: Path) -> None:
        check_exists(path)
        self._path = path
        self._rows, ids = _read(path)
        self._row_of = None if ids is None else {id: n for n, id in enumerate(ids.to_pylist())}

    @property
    def has_ids(self) -> bool:
        return self._row_of is not None

    def take(self, ids: pa.ChunkedArray, first: int) -> np.ndarray:
        """The vectors of the documents that start at row `first` of the input."""
        if self._row_of is None:
            if first + len(ids) > len(self._rows):
                raise InputError(f"{self._path} has {len(self._rows)} rows, fewer than the input.")
            return checked_vectors(self._rows[first : first + len(ids)], self._path, first)
        try:
            return self._rows[[self._row_of[id] for id in ids.to_pylist()]]
        except KeyError as error:
            raise InputError(f"{self._path} has no vector for the id {error}.") from None

    def check_count(self, documents: int) -> None:
        if self._row_of is None and documents != len(self._rows):
            raise InputError(
                f"{self._path} has {len(self._rows)} rows, and the input {documents} documents."
            )


def _read(path: Path) -> tuple[np.ndarray, pa.Array | None]:
    if file_format(path) is None:
        try:  # mapped rather than read, so that it may be larger than memory
            return np.atleast_1d(np.lib.format.open_memmap(path, mode="r")), None
        except ValueError as error:
            raise InputError(
                f"{path} is neither a table nor an array that numpy.save wrote ({error})."
            ) from error
    from amscluster.corpus.numbers.options import TableOptions
    from amscluster.corpus.numbers.read import read_number_table
    from amscluster.corpus.tables.parquet import open_parquet

    if file_format(path) == "parquet":
        with open_parquet(path) as file:
            lists = [each.name for each in file.schema_arrow if pa.types.is_nested(each.type)]
            if len(lists) == 1:
                table = file.read([*lists, "id"])
                ids = as_text(table["id"]) if "id" in table.column_names else None
                rows = table[lists[0]].to_numpy(zero_copy_only=False).tolist()
                return checked_vectors(rows, path), ids
    numbers = read_number_table(path, TableOptions(), drop_constant=False)
    return checked_vectors(numbers.values, path), numbers.ids if numbers.id_column else None
