"""Reading records in XML, such as the items of an RSS feed."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from amscluster.corpus import limits
from amscluster.corpus.tables.names import PROSE_ROLES, role_of
from amscluster.corpus.tables.raw_table import Record
from amscluster.util.entities import unescape
from amscluster.util.errors import InputError

# A line of text may begin with HTML too.
_XML = re.compile(r"(?i)<(?!(?:[abip]|br|div|span|section|h\d|img|font|strong|html)\b|!doctype h)")
# Corpora in this form have no root and leave & and < unescaped, so XML parsers drop or refuse them.
_ELEMENT = r"<({})(\s[^<>]*+)?(?<!/)>((?:[^<]++|<(?!/?\1[\s>]))*+)</\1>"
_ANY_ELEMENT = re.compile(_ELEMENT.format(r"[\w:.-]+"))
_ATTRIBUTE = re.compile(r'\s([\w:.-]+)="([^"]*)"')
_MARKUP = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|(&#?\w+;)|</?[A-Za-z][^<>]*>", re.DOTALL)


def record_tag(start: str) -> str | None:
    """The element whose fields have usual names, which repeats, and which spans the most."""
    if not _XML.match(start):
        return None
    merits = {}
    for tag in islice(dict.fromkeys(re.findall(r"</([\w:.-]+)>", start)), 100):
        found = list(re.finditer(_ELEMENT.format(re.escape(tag)), start))
        if found and len(fields := _fields(found[0])) > 1:
            size = sum(len(each[0]) for each in found)
            is_usual = not PROSE_ROLES.isdisjoint(map(role_of, fields))
            merits[tag] = (is_usual, len(found) > 1, size if len(found) > 1 else -size)
    return max(merits, key=merits.__getitem__, default=None)


def xml_records(blocks: Iterable[str], path: Path, tag: str) -> Iterator[tuple[int, Record]]:
    """The fields of each element that is named `tag`, with its number."""
    element = re.compile(_ELEMENT.format(re.escape(tag)))
    opening = re.compile(rf"<{re.escape(tag)}(?:\s[^<>]*+)?(?<!/)>")
    rest, number = "", 0
    for block in blocks:
        rest, end = rest + block, 0
        for found in element.finditer(rest):
            if opening.search(rest, end, found.start()):
                break
            number, end = number + 1, found.end()
            yield number, _fields(found)
        rest = rest[end:]
        if len(rest) > limits.MAX_DOCUMENT_BYTES:
            break
    if opening.search(rest) or len(rest) > limits.MAX_DOCUMENT_BYTES:
        raise InputError(f"{path}, record {number + 1}, lacks its </{tag}>, or {limits.TOO_LARGE}")


def _fields(element: re.Match[str]) -> Record:
    """An element's attributes, and its children or else its own text."""
    fields = {name: _text(value) for name, value in _ATTRIBUTE.findall(element[2] or "")}
    children = _ANY_ELEMENT.findall(element[3]) if re.match(r"\s*<(?!!\[)", element[3]) else []
    for name, _, inner in children or [("text", "", element[3])]:
        name = "text" if name.lower() == "p" else name
        fields[name] = f"{fields.get(name, '')}\n{_text(inner)}".strip()
    return fields


def _text(xml: str) -> str:
    return _MARKUP.sub(lambda found: found[1] or unescape(found[2] or "\n"), xml).strip()
