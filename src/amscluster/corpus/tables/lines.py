"""Reading text files with one document a line, and perhaps a label before or after a tab."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from amscluster.corpus.batch import batched
from amscluster.corpus.log import log
from amscluster.corpus.tables.cells import filled, is_prose
from amscluster.corpus.tables.delimited import Sample
from amscluster.corpus.tables.raw_table import RawTable
from amscluster.util.errors import InputError

_PREFIXED = re.compile(r"^__label__(\S+)\s+(?:, )?")  # fastText's way
_RANK = re.compile(r"(?:No\.|[\[(（#第])?(\d{1,7})(?:[.．](?:\s+|(?!\d))|[、)）\]:：名]\s*|\s+)")
_LINK = re.compile(r"\[((?:[^][]|\[[^][]*\])+)\]\((https?://\S+)\)")  # Markdown's
_ADDRESS = r"([\[(（<【] ?(?:\w{1,10}[:：] ?)?)?(https?://[!-;=?-\\^-~]+)[\]）>】]?\s*"
_ADDRESSES = re.compile(f"(?:{_ADDRESS})++$")
_SENTENCE_END = re.compile(r"[.!?:。！？：…][\"'”’)）]*$")
_SENTENCE = re.compile(r"。|[a-z]{2}\.(?: |$)|^[a-z]")
_NO_FRESH_START = re.compile(r"[a-z，。、；”\s]|$")
_INNER_STOP = re.compile(r"[a-z]{2}[.!?]\"? +\"?[A-Z]|。.")
_QUOTED_CELL = re.compile(r'"(?<![^\t\r\n]")(?:[^"]|"")*+"(?![^\t\r\n])')


def is_table(start: str, sample: Sample) -> bool:
    """Whether a text file has more to it than lines: a header, quotes or further columns."""
    header, separator = sample.header, sample.dialect.separator
    rows = [row for row in sample.rows[header.start :] if filled(row) > 1]
    if header.known and (len(header.names) > 1 or not header.skipped):
        return header.known > 1 or sample.regularity >= 0.7 or len(header.names) == 1
    if sample.regularity < 0.9 or not rows:
        return False
    width = len(header.names)
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    short = [cells for cells in columns if filled(cells) and not any(map(is_prose, cells))]
    long = [cells for cells in columns if any(map(is_prose, cells))]
    if not long:
        return False
    if separator != "\t":
        # Commas in prose are followed by a space, and part no labels or ids from the text.
        has_labels = any(len(set(cells)) <= 0.8 * len(cells) for cells in short)
        has_ids = any(all(map(str.isdecimal, cells)) for cells in short)
        return separator not in ",;|" or ((has_labels or has_ids) and not sample.dialect.spaced)
    quoted = _QUOTED_CELL.search(start)
    titled = header.skipped and (start[:1] == "#" or not filled(sample.rows[header.start - 1]))
    return bool(short) and bool(width > 2 or quoted or titled or any(header.names))


class ListForm(NamedTuple):
    """What surrounds the items of a list, as in `3. A headline [URL:https://example.com/]`."""

    has_ranks: bool = False
    has_addresses: bool = False


def list_form(lines: Sequence[str]) -> ListForm:
    """Whether most lines begin with ranks that count up, and whether most end with an address."""
    lines = [line.strip() for line in lines[:200]]
    ranks = [int(found[1]) for line in lines if (found := _RANK.match(line))]
    in_order = sum(0 <= later - earlier <= 2 or later == 1 for earlier, later in pairwise(ranks))
    addresses = sum(len(line) < 3000 and bool(_without_address(line)[1]) for line in lines)
    has_ranks = in_order > 0.6 * len(lines) > 1
    return ListForm(has_ranks, addresses > (0.1 if has_ranks else 0.6) * len(lines))


def is_headline_list(lines: Sequence[str], is_dated: bool) -> bool:
    """Whether lines are a list of headlines, and not an article's paragraphs or numbered points.

    A list with neither ranks nor addresses could be a poem, so it counts only if `is_dated`.
    """
    form = list_form(lines)
    headlines = [x for x in lines if is_prose(x) and len(x) < 150 and not _SENTENCE.search(x)]
    are_headlines = len(headlines) > 0.8 * len(lines) and (form.has_ranks or is_dated)
    return len(lines) >= 10 and (form.has_addresses or are_headlines)


def check_unwrapped(lines: Sequence[str], path: Path, is_meant: bool) -> None:
    """Refuse wrapped prose, whose lines are not documents, or only warn if that `is_meant`."""
    lines = [line.rstrip() for line in lines[:400]]
    widths = [(len(line) + len(line.encode(errors="replace"))) // 2 for line in lines]
    filled_widths = sorted(filter(None, widths))
    if (
        len(filled_widths) < 20
        or not 40 <= (width := filled_widths[-len(filled_widths) // 20]) <= 132
    ):
        return
    full = 0.8 * width
    rows = [*zip(widths, lines, lines[1:], strict=False)]
    broken = sum(size > full and not _SENTENCE_END.search(x) and bool(y) for size, x, y in rows)
    stops = sum(bool(_INNER_STOP.search(line)) for line in lines)
    if broken <= len(filled_widths) / 2 or stops <= broken / 5:
        return
    remedy = "Put a line of ----- between the articles, or save each as a file."
    # Excerpts that were cut to one length look the same, but each begins as a sentence does.
    if not is_meant and sum(map(bool, map(_NO_FRESH_START.match, lines))) > len(lines) / 30:
        raise InputError(
            f"{path} is prose whose lines were wrapped at about {width} columns, so a line is no "
            f"document. {remedy} If each line is a document, give --text-column text."
        )
    log.warning("%s: each line is a document, but the lines may be wrapped prose. %s", path, remedy)


def read_lines(lines: Iterable[str], path: Path, literal: bool) -> Iterator[RawTable]:
    """The lines that are not blank, in chunks, with their labels or addresses if they have any."""
    lines = (_PREFIXED.sub(r"\1\t", line) if line[0] == "_" else line for line in lines)
    numbered = ((at, line) for at, line in enumerate(lines, 1) if not line.isspace())
    label_at, form, last, count = None, ListForm(), 0, 0
    for batch in batched(numbered, lambda each: 3 * len(each[1])):
        numbers, texts = zip(*batch, strict=True)
        if not count:
            label_at = label_position(texts)
            form = form if literal or label_at is not None else list_form(texts)
        last, count = numbers[-1], count + len(numbers)
        if any(form):
            yield _list_items(numbers, texts, form, path)
        else:
            yield RawTable(_table(texts, label_at), numbers, has_header=label_at is None)
    if last > count:
        log.warning(
            "%s: skipped %d blank line(s), so ids count documents, not lines.", path, last - count
        )


def label_position(lines: Sequence[str]) -> int | None:
    """The label's place: 0 before a tab, -1 after one, or None if tabs are only spacing."""
    rows = [line.split("\t") for line in lines if "\t" in line]
    if not rows or len(rows) < 0.6 * len(lines):
        return None
    total = sum(len(line.encode()) for line in lines)
    for at in (0, -1):
        sizes = [len(row[at].strip().encode()) for row in rows]
        if max(sizes) <= 60 and sum(sizes) < total / 2 and sum(map(bool, sizes)) > len(rows) / 2:
            return at
    return None


def _list_items(
    numbers: Sequence[int], lines: Sequence[str], form: ListForm, path: Path
) -> RawTable:
    """A list's items without their ranks and addresses. Its headings, which have neither, go."""
    texts, addresses, headings = [], [], set()
    for at, line in enumerate(map(str.strip, lines)):
        rank = _RANK.match(line) if form.has_ranks else None
        text, address = line[rank.end() :] if rank else line, None
        if form.has_addresses:
            text, address = _without_address(text.removeprefix("- ").removeprefix("* "))
        if not (rank or address) and (all(form) or line.startswith(("# ", "## ", "### "))):
            headings.add(at)
        texts.append(text)
        addresses.append(address)
    if headings:
        first = lines[min(headings)].strip()[:40]
        log.warning(
            "%s: skipped %d heading(s) of the list, such as %r.", path, len(headings), first
        )
    columns = {"text": texts} | ({"url": addresses} if form.has_addresses else {})
    table = pa.table({name: pa.array(cells, pa.large_string()) for name, cells in columns.items()})
    return RawTable(table, numbers).without(headings)


def _without_address(line: str) -> tuple[str, str | None]:
    """A line less the addresses at its end, or less the link around it, and the first address."""
    if "://" not in line:
        return line, None
    if link := _LINK.search(line, 0, 3000):
        return line[: link.start()] + link[1] + line[link.end() :], link[2]
    found = _ADDRESSES.search(line, max(len(line) - 3000, 0))
    if not (found and (text := line[: found.start()].rstrip(" \t|,-"))):
        return line, None
    bracket, address = re.findall(_ADDRESS, found[0])[0]
    return text, address.removesuffix(")" * bracket.startswith("(")).replace("&amp;", "&")


def _table(lines: Sequence[str], label_at: int | None) -> pa.Table:
    columns = {"text": lines}
    if label_at is not None:
        parts = [line.rpartition("\t") if label_at else line.partition("\t") for line in lines]
        texts = [part[-1 - label_at] if part[1] else "".join(part) for part in parts]
        columns = {"text": texts, "column1": [part[label_at] if part[1] else "" for part in parts]}
    trimmed = ([cell.strip() for cell in cells] for cells in columns.values())
    return pa.table([pa.array(cells, pa.large_string()) for cells in trimmed], list(columns))
