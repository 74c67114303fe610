"""Which of a table's columns are features, and which name a row or its class."""

import re
import unicodedata
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.corpus.numbers.cells import Reading, read_numbers
from amscluster.corpus.numbers.options import TableOptions
from amscluster.corpus.tables.names import find_column, role_of
from amscluster.corpus.tables.raw_table import RawTable
from amscluster.util.arrays import as_text
from amscluster.util.errors import InputError
from amscluster.util.parallel import map_threads

RESULT_COLUMNS = ("cluster", "confidence", "cluster_name")
_BY_NAME = {
    "label": r"(.* )?(labels?|class|cluster)( (id|code|no|number|name))?( \d+)?|species|cultivar"
    r"|variety|ground ?truth|y true|(true|class)label|.*(类别|類別|分类|分類|标签|標籤|品种|品種)"
    r"|类|類|种类|種類|簇|类标号?",
    "id": r"(.* )?(id|uid|uuid|guid)( .*)?|(user|row|sample|customer|patient|item|order)id"
    r"|unnamed \d+|index level \d+|.*(编号|編號|序号|序號|编码|編碼|代码|代碼|号码|號碼)",
}
# These also name measurements (NO is a gas, a target may be sales), so the values must agree.
_IF_WHOLE = {
    "label": r"(.* )?(category|type|group|kind)|target|outcome|diagnosis|truth|y"
    r"|.*(类型|類型|组别|組別|分组|分組)|目标|目標",
    "id": r"(.* )?(no|nr|code|key)|index|idx|row|serial|sample|subject|case|name|索引|名称"
    r"|姓名|.*(?<!信)[号號]|zip|zipcode|postcode|phone|邮编",
}
_COUNTER_ROWS = 20  # fewer distinct whole numbers can lie close together by chance


def sort_columns(
    raw: RawTable, options: TableOptions, path: Path
) -> tuple[dict[str, Reading], dict[str, str]]:
    """The features' readings, and the reason for leaving out each other column."""
    names = raw.table.column_names
    find = partial(find_column, columns=names, path=path)
    left_out = {find(name, "--exclude"): "unchosen" for name in options.exclude}
    if set(RESULT_COLUMNS) <= set(names):  # an earlier result, given back as input
        left_out |= dict.fromkeys(RESULT_COLUMNS, "unchosen")
    for role, given in (("id", options.id_column), ("label", options.label_column)):
        if given is not None:
            left_out[find(given, f"--{role}-column")] = role
    read = dict(zip(names, map_threads(read_numbers, raw.table.columns), strict=True))
    readings = {}
    for name in (find(name, "--columns or the model") for name in options.columns):
        readings[name] = read[name]
        if name in left_out:
            raise InputError(f"The column {name!r} cannot be both a feature and left out.")
        if readings[name].blank.all():
            raise InputError(f"{path}: the column {name!r} is empty.")
    # Of several ids or labels, the first serves: the user's, then one with a usual name.
    rest = [name for name in names if name not in left_out and name not in readings]
    for name in sorted(rest, key=lambda name: role_of(name) not in _BY_NAME):
        reason = _why_no_feature(name, read[name], raw.table)
        if reason or options.columns:
            left_out[name] = reason or "unchosen"
        else:
            readings[name] = read[name]
    if not (raw.has_header or options.columns or "label" in left_out.values()):
        # Data sets without a header keep the class at one end, and it alone has few values.
        few = [name for name, reading in readings.items() if _are_few(reading.likeliest)]
        if len(readings) > 2 and few in ([next(iter(readings))], [names[-1]]):
            left_out[few[0]] = "label"
            del readings[few[0]]
    return readings, left_out


def _why_no_feature(name: str, reading: Reading, table: pa.Table) -> str | None:
    if reading.blank.all():
        return "empty"
    words = _words(name)
    role = _named(words, _BY_NAME) or role_of(name)
    if role in _BY_NAME:
        return role
    role = _named(words, _IF_WHOLE)
    if 2 * reading.numeric.sum() < (~reading.blank).sum():
        return role or "text"
    values = reading.likeliest
    if not _are_whole(values):
        return None
    if role == "label" and _are_few(values):
        is_coordinate = words == "y" and "x" in map(_words, table.column_names)
        return None if is_coordinate else "label"
    is_named_id = role == "id" and name != "NO"
    return "id" if is_named_id or _counts_rows(values) or _is_code(table[name]) else None


def _named(words: str, patterns: dict[str, str]) -> str | None:
    return next((role for role in patterns if re.fullmatch(patterns[role], words)), None)


def _are_whole(values: np.ndarray) -> bool:
    return not (values[np.isfinite(values)] % 1).any()


def _are_few(values: np.ndarray) -> bool:
    """Whether these could be class numbers."""
    most = min(max(3, 2 * np.sqrt(len(values))), len(values) / 2)
    return _are_whole(values) and len(np.unique(values)) <= most


def _counts_rows(values: np.ndarray) -> bool:
    """Whether a column numbers the rows, even after they were sorted or some were removed."""
    count = len(values)
    if count < _COUNTER_ROWS:
        return count > 2 and bool((np.diff(values) == 1).all())
    # n measurements among m whole numbers all differ with a chance of about exp(-n² / 2m).
    is_dense = np.ptp(values) < count * min(count / _COUNTER_ROWS, 10)
    return bool(is_dense) and len(np.unique(values)) == count


def _is_code(column: pa.ChunkedArray) -> bool:
    """Whether a column holds digits of one length, padded with zeros or long as a phone number."""
    cells = as_text(column.slice(0, 1000)).drop_null()
    if not pc.all(pc.match_substring_regex(cells, r"^\d{4,}X?$")).as_py():
        return False
    lengths = pc.utf8_length(cells).unique().to_pylist()
    return len(lengths) == 1 and (lengths[0] >= 11 or pc.any(pc.starts_with(cells, "0")).as_py())


def _words(name: str) -> str:
    """A column's name as words: customerID and "customer id (CRM)" are both "customer id"."""
    name = re.sub(r"(?<=.)\([^()]*\)\s*$", "", unicodedata.normalize("NFKC", name[:200]))
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\x00-\x7f])(?=[A-Za-z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))
