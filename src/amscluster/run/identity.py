"""The one rule that says whether an arriving document is new, the same as before, or revised.

An id, an address and the text are each evidence, and none is proof. Ids may only count a file's
rows, one notice may appear every day, and columns come and go, so a missing value says nothing.

- The same: the texts are equal, and no title, date or address says otherwise.
- Revised: the id or the address returns with a related text, and the text, title or date differs.
- New: anything else, such as an id that returns with an unrelated text.
"""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from amscluster.util.urls import without_credentials

# A document as far as the rule needs it. The hashes can be kept when the document is erased.
EVIDENCE_SCHEMA = pa.schema(
    {
        "id": pa.uint64(),  # as the input gave it; null if it gave none
        "counts_rows": pa.bool_(),  # the input's ids were like 1, 2, 3
        "address": pa.uint64(),
        "title": pa.uint64(),
        "text": pa.uint64(),
        "date": pa.date32(),
    }
)
EVIDENCE_COLUMNS = ["given_id", "counts_rows", "url", "title", "text_digest", "date"]
_SCHEME = re.compile(r"(?i)^https?://(www\.)?")
_TRACKING = re.compile(r"(?<=[?&])(utm_\w+|spm)=[^&#]*&?")
_SHINGLE = 9  # bytes: three Chinese characters, or about two English words
_COMPARED_LENGTH = 10_000
_RELATED = 0.5  # the share of the shorter text's shingles that the other has too
_MOST_HOLDERS = 2  # an address that more documents have is a site's, and not an article's

Kind = Literal["new", "same", "revised", "removed"]
State = Literal["current", "replaced", "removed"]
# Gives the title and text of some arriving rows, and of as many earlier documents by their keys.
Texts = Callable[[list[int], list[int]], tuple[pa.Table, pa.Table]]


class Evidence(NamedTuple):
    id: int | None
    counts_rows: bool
    address: int | None
    title: int | None
    text: int
    date: datetime.date | None


class Earlier(NamedTuple):
    """A document that the run has or had."""

    evidence: Evidence
    state: State
    key: int | None = None


class Verdict(NamedTuple):
    kind: Kind
    current: int | None = None  # the key of the current version that it repeats or revises


@dataclass(frozen=True)
class Verdicts:
    each: list[Verdict]
    ids_start_again: bool  # the ids count rows, and most of those that return mean other documents


def text_digests(documents: pa.Table) -> np.ndarray:
    """A hash of each text, or of the title if there is none, that no change of spaces alters."""
    pairs = zip(documents["text"].to_pylist(), documents["title"].to_pylist(), strict=True)
    unspaced = (_unspaced(text) or _unspaced(title or "") for text, title in pairs)
    return np.fromiter(map(xxhash.xxh3_64_intdigest, unspaced), np.uint64)


def count_rows(ids: pa.ChunkedArray) -> bool:
    """Whether ids count, as 1, 2, 3 or 1.txt, 2.txt do in each day's export, perhaps with gaps."""
    numbers = pc.struct_field(pc.extract_regex(ids, r"^\D*(?P<n>\d{1,9})(?:\.0)?\D*$"), "n")
    are_numbers = numbers.null_count < len(ids) / 2
    return are_numbers and pc.min(numbers.cast(pa.int64())).as_py() <= len(ids)


def evidence_table(documents: pa.Table) -> pa.Table:
    """The evidence of documents that have the archive's EVIDENCE_COLUMNS."""
    ids, counts, urls, titles, texts, dates = documents.select(EVIDENCE_COLUMNS).columns
    addresses = (url and _plain_address(url) for url in urls.to_pylist())
    columns = _hashes(ids.to_pylist()), counts, _hashes(addresses), _hashes(titles.to_pylist())
    return pa.Table.from_arrays([*columns, texts, dates], schema=EVIDENCE_SCHEMA)


def as_evidence(table: pa.Table) -> list[Evidence]:
    return [*map(Evidence, *(column.to_pylist() for column in table.columns))]


def identify(
    arriving: Sequence[Evidence],
    earlier: Sequence[Earlier],
    texts: Texts,
    returning_ids: int = 0,
) -> Verdicts:
    """What each arriving document is. `earlier` needs only those that share something with one.

    `returning_ids` is the number of arriving ids that an earlier input had too.
    """
    same = _same_texts(arriving, earlier)
    open_rows = [
        row
        for row, match in enumerate(same)
        if match is None or _gains_date(arriving[row], match.evidence)
    ]
    successors = _successors(arriving, open_rows, earlier, texts)
    confirmed = sum(
        any(match and match.evidence.id == each.id for match in (same[row], *successors[row]))
        for row, each in enumerate(arriving)
    )
    counts_rows = bool(arriving) and arriving[0].counts_rows
    ids_start_again = counts_rows and 2 * confirmed < returning_ids

    verdicts, taken = [], {match.key for match in same if match}
    for row, each in enumerate(arriving):
        match = same[row]
        verdict = Verdict("new" if not match else "removed" if match.state == "removed" else "same")
        if match and match.state == "current":
            verdict = Verdict("same", match.key)
        for other in successors[row]:
            by_id_alone = not (each.address and each.address == other.evidence.address)
            if ids_start_again and by_id_alone and not _is_redated(each, other.evidence):
                continue
            if other.state == "removed":
                verdict = verdict if match else Verdict("removed")
            elif other is match or other.key not in taken:
                taken.add(other.key)
                is_changed = _changes(each, other.evidence) or _gains_date(each, other.evidence)
                verdict = Verdict("revised" if is_changed else "same", other.key)
                break
        verdicts.append(verdict)
    return Verdicts(verdicts, ids_start_again)


def _same_texts(arriving: Sequence[Evidence], earlier: Sequence[Earlier]) -> list[Earlier | None]:
    """For each arriving document, an earlier one with its text that nothing tells it from."""
    by_text: dict[int, dict[int | None, list[Earlier]]] = defaultdict(lambda: defaultdict(list))
    for each in earlier:
        by_text[each.evidence.text][each.evidence.title].append(each)

    def best(each: Evidence) -> Earlier | None:
        by_title = by_text.get(each.text, {})
        titles = (each.title, None) if each.title else by_title
        alike = (
            other
            for title in titles
            for other in by_title.get(title, ())
            if not (_changes(each, other.evidence) or _differ(each.address, other.evidence.address))
        )
        return min(
            alike,
            key=lambda other: (
                _has_own_id(each, other.evidence),
                get_args(State).index(other.state),
            ),
            default=None,
        )

    matches = [best(each) for each in arriving]
    # A copy under an id of its own is a reprint, unless the whole export has been given new ids.
    copies = [n for n, m in enumerate(matches) if m and _has_own_id(arriving[n], m.evidence)]
    for row in copies if 2 * len(copies) <= len(arriving) else ():
        matches[row] = None
    return matches


def _successors(
    arriving: Sequence[Evidence],
    rows: list[int],
    earlier: Sequence[Earlier],
    texts: Texts,
) -> dict[int, list[Earlier]]:
    """For each of these rows, the earlier documents that it may be a revision of, latest first."""
    by_id, by_address, by_text = (defaultdict[int | None, list[Earlier]](list) for _ in range(3))
    for other in reversed(earlier):
        if other.state != "replaced":
            by_id[other.evidence.id].append(other)
            by_address[other.evidence.address].append(other)
            by_text[other.evidence.text].append(other)
    uses = Counter(each.address for each in arriving)

    pairs = []
    for row in rows:
        each = arriving[row]
        holders = by_address[each.address] if each.address and uses[each.address] == 1 else []
        current = [other for other in holders if other.state == "current"]
        found = [*holders] if len(current) <= _MOST_HOLDERS else []
        if each.id:
            found += [other for other in by_id[each.id] if _may_share_id(each, other)]
        found += [other for other in by_text[each.text] if _is_redated(each, other.evidence)]
        pairs += [(row, other) for other in dict.fromkeys(found)]

    unsure = [
        (row, other)
        for row, other in pairs
        if other.state == "current" and arriving[row].text != other.evidence.text
    ]
    compared = texts([row for row, _ in unsure], [other.key or 0 for _, other in unsure])
    related = map(_are_related, *(table.to_pylist() for table in compared))
    unrelated = {pair for pair, is_related in zip(unsure, related, strict=True) if not is_related}
    successors = defaultdict[int, list[Earlier]](list)
    for row, other in pairs:
        if (row, other) not in unrelated:
            successors[row].append(other)
    return successors


def _are_related(first: dict[str, str], second: dict[str, str]) -> bool:
    """Whether one text may be the other corrected, cut or continued. Without one, titles decide."""
    name = "text" if first["text"].strip() and second["text"].strip() else "title"
    shorter, longer = sorted((_shingles(each[name] or "") for each in (first, second)), key=len)
    return not shorter or len(shorter & longer) >= _RELATED * len(shorter)


def _may_share_id(each: Evidence, earlier: Earlier) -> bool:
    """Whether an equal id can mean one document, before the texts are compared."""
    other = earlier.evidence
    is_row_number = each.counts_rows or other.counts_rows
    if earlier.state == "removed" and each.text != other.text:  # its text cannot be compared
        if each.title and other.title:
            return each.title == other.title and not (
                is_row_number and _differ(each.date, other.date)
            )
        return not (is_row_number or _differ(each.date, other.date))
    # Today's bulletin stands in the same row as yesterday's, and reads much like it.
    return not is_row_number or _changes(each, other) + _differ(each.address, other.address) <= 1


def _has_own_id(each: Evidence, other: Evidence) -> bool:
    is_one_address = each.address and each.address == other.address
    return _differ(each.id, other.id) and not (
        each.counts_rows or other.counts_rows or is_one_address
    )


def _is_redated(each: Evidence, other: Evidence) -> bool:
    """Whether only the date differs, and the earlier one is in the future, and so was a slip."""
    is_slip = other.date is not None and other.date > latest_possible_date()
    others_agree = _changes(each, other) == 1 and not _differ(each.address, other.address)
    return is_slip and others_agree and _differ(each.date, other.date)


def latest_possible_date() -> datetime.date:
    """Tomorrow, which it already is in some time zones."""
    return datetime.date.today() + datetime.timedelta(1)


def _gains_date(each: Evidence, other: Evidence) -> bool:
    return other.date is None and each.date is not None


def _changes(each: Evidence, other: Evidence) -> int:
    """How many of the text, the title and the date differ."""
    return (
        (each.text != other.text)
        + _differ(each.title, other.title)
        + _differ(each.date, other.date)
    )


def _differ(first: object, second: object) -> bool:
    return first is not None and second is not None and first != second


def _shingles(text: str) -> set[bytes]:
    data = _unspaced(text[:_COMPARED_LENGTH].lower())
    return {data[at : at + _SHINGLE] for at in range(max(len(data) - _SHINGLE, 0) + bool(data))}


def _unspaced(text: str) -> bytes:
    return "".join(text.split()).encode()


def _plain_address(url: str) -> str:
    return _SCHEME.sub("", _TRACKING.sub("", without_credentials(url))).rstrip("/?&")


def _hashes(values: Iterable[str | None]) -> pa.Array:
    hashes = [xxhash.xxh3_64_intdigest(_unspaced(each)) if each else None for each in values]
    return pa.array(hashes, pa.uint64())
