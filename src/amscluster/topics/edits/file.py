"""edits.yaml. It is the user's: entries are added at its end, and the rest stays as typed."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import yaml

from amscluster.atomic import atomic
from amscluster.corpus.decode import decode
from amscluster.errors import InputError
from amscluster.out_folder import EDITS_FILE
from amscluster.topics.edits.entries import MAX_LISTED, TOO_LONG_A_LIST, Edit

_MAX_BYTES = 5_000_000
# Notepad's, in China. One short name is too little to tell more apart.
_ENCODINGS = ("utf-8", "utf-16", "gb18030")
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_KEY = r"(rename|merge|move|add|to|keywords|ids|updates)\s*[:：]\s*"
_SPACING = re.compile(r"^[\s\-－]+|(?<!\s)\s++(?:#|$)")
_FORM = (
    "An edit has a few different keys, one below the other, each with some text or a plain list. "
    "Put a text in quotes if it starts with punctuation."
)
_HEADER = """\
# Your corrections, applied in order. After changing any, run `amscluster edit` on this folder.
# 3 is a topic and s12 a subtopic. The name in brackets is how it is known again after a refit.
"""


@dataclass(frozen=True)
class EditsFile:
    edits: list[Edit]
    text: str = _HEADER  # to add entries to
    indent: int = 0

    @classmethod
    def read(cls, folder: Path) -> "EditsFile":
        path = folder / EDITS_FILE
        if not path.exists():
            return cls([])
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path} is over the {_MAX_BYTES:,} bytes that it may have.")
        text = decode(data := path.read_bytes(), among=_ENCODINGS)
        if text.count("\ufffd") > data.count("\ufffd".encode()):  # a document's id may have one
            raise InputError(f"{path} is not legible. Save it as UTF-8.")
        try:
            # Events have their lines, keep an id such as 007 as text, and expand no alias.
            start, entries = _entries(yaml.parse(_as_yaml(text), _PARSER), path)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            place = f"{path}, line {mark.line + 1}" if mark else path
            problem = getattr(error, "problem", "not YAML")
            raise InputError(f"{place}: {problem}. {_FORM}") from None
        edits = [replace(Edit.read(place, entry), in_file=True) for place, entry in entries]
        if start and start.flow_style:  # nothing can follow [...]
            return cls(edits, _HEADER + _written(edits))
        return cls(edits, text, start.start_mark.column if start else 0)

    def write(self, folder: Path, added: list[Edit]) -> None:
        entries = textwrap.indent(_written(added), " " * self.indent)
        with atomic(folder / EDITS_FILE) as scratch:
            scratch.write_text("\n".join([*self.text.splitlines(), entries]), "utf-8")


def _as_yaml(text: str) -> str:
    """Line for line, with the spaces and punctuation of a Chinese keyboard as YAML has them."""
    lines = []
    for line in text.splitlines():
        # A wide space within a text stays, since a document's id may have one.
        line = _SPACING.sub(lambda found: re.sub("[\t\u3000]", "  ", found[0]), line)
        line = re.sub(rf"(?i)^( *)[-－] *(?=[{{｛]|{_KEY})", r"\1- ", line)
        line = re.sub(rf"(?i)^( *(?:- )?){_KEY}", r"\1\2: ", line)
        if braced := re.fullmatch(r"( *- )[{｛](.*)[}｝]( *(?:#.*)?)", line):
            pairs = re.sub(rf"(?i)(?:^|[,，])\s*{_KEY}", r", \1: ", braced[2]).removeprefix(",")
            line = f"{braced[1]}{{{pairs}}}{braced[3]}"
        lines.append(line)
    return "\n".join(lines)


def _written(edits: list[Edit]) -> str:
    form: dict[str, Any] = {"allow_unicode": True, "sort_keys": False, "width": 10_000}
    return yaml.safe_dump([edit.entry() for edit in edits], **form) if edits else ""


def _entries(events: Iterator[Any], path: Path) -> tuple[Any, list[tuple[str, Any]]]:
    """The list's opening event, if there is a list, and each entry with its place."""
    start, entries = None, []
    for event in events:
        if isinstance(event, yaml.SequenceStartEvent) and not start:
            start = event
            for first in _within(events):
                place = f"{path}, line {first.start_mark.line + 1}"
                entries.append((place, _plain(first, events, place)))
        elif isinstance(event, yaml.NodeEvent) and getattr(event, "value", None) != "":
            line = f"{path}, line {event.start_mark.line + 1}"  # type: ignore[union-attr]
            raise InputError(f"{line}: the edits are one list, and each starts with `- `.")
    return start, entries


def _within(events: Iterator[Any]) -> Iterator[Any]:
    return takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), events)


def _plain(event: yaml.Event, events: Iterator[Any], place: str, depth: int = 0) -> Any:
    """The value that starts with `event`. Reading stops as soon as it is too deep or too long."""
    if isinstance(event, yaml.ScalarEvent):
        return event.value
    inner = islice(_within(events), MAX_LISTED + 1)
    if depth == 0 and isinstance(event, yaml.MappingStartEvent):
        pairs = [
            (_plain(key, events, place, 2), _plain(next(events), events, place, 1)) for key in inner
        ]
        if len(dict(pairs)) == len(pairs) <= MAX_LISTED:
            return dict(pairs)
    elif depth == 1 and isinstance(event, yaml.SequenceStartEvent):
        if len(items := [_plain(each, events, place, 2) for each in inner]) > MAX_LISTED:
            raise InputError(f"{place}: {TOO_LONG_A_LIST}")
        return items
    raise InputError(f"{place}: this is no edit. {_FORM}")
