"""How much is read at a time, and the sizes past which input is refused."""

from amscluster.util.errors import InputError

BATCH_ROWS = 2_000
BATCH_BYTES = 8_000_000

MAX_DOCUMENT_BYTES = 16_000_000  # a file in a folder, a page, a line or a row
MAX_ROWS = 1_000_000_000
MAX_COLUMNS = 20_000
# Workbooks and JSON arrays cannot be streamed.
MAX_LOADED_BYTES = 1_000_000_000
MAX_LOADED_CELLS = 50_000_000  # in a sheet, or in a table of numbers
# Text packs 3 to 10 times; small files may pack as well as they like.
MAX_PACKING = 200
FREELY_UNPACKED_BYTES = 64_000_000

TOO_LARGE = (
    f"is larger than {MAX_DOCUMENT_BYTES // 10**6} MB, the limit for one document. "
    "Split it or leave it out."
)


def check_document(size: float, place: object) -> None:
    """Refuse a document of too many bytes."""
    if size > MAX_DOCUMENT_BYTES:
        raise InputError(f"{place} {TOO_LARGE}")


def check_cells(count: int, path: object) -> None:
    """Refuse a table that has too many cells to be loaded whole."""
    if count > MAX_LOADED_CELLS:
        raise InputError(
            f"{path} spans more than {MAX_LOADED_CELLS:,} cells, the limit for a table that is "
            "loaded whole. Clear any stray cell far from the table, or use a part of it."
        )


def check_rows(count: int, path: object) -> None:
    """Refuse an input of too many rows."""
    if count > MAX_ROWS:
        raise InputError(f"{path} has more than {MAX_ROWS:,} rows, the limit. Split it.")


def check_columns(count: int, path: object) -> None:
    """Refuse a table of too many columns."""
    if count > MAX_COLUMNS:
        raise InputError(
            f"{path} has more than {MAX_COLUMNS:,} columns, the limit. Keep those that you need."
        )


def check_packing(packed: int, unpacked: int, path: object) -> None:
    """Refuse a file that unpacks to far more than its size."""
    if unpacked > max(FREELY_UNPACKED_BYTES, MAX_PACKING * packed):
        raise InputError(
            f"{path} unpacks to more than {MAX_PACKING} times its size, the limit. "
            "If that is meant, store it uncompressed."
        )


def check_loaded(size: int, path: object, remedy: str) -> None:
    """Refuse a file that is too large to be loaded whole, naming a format that streams."""
    if size > MAX_LOADED_BYTES:
        raise InputError(
            f"{path} holds more than {MAX_LOADED_BYTES // 10**9} GB, the limit for a format "
            f"that is loaded whole. Save it as {remedy}."
        )
