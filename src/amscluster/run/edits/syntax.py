"""The YAML of edits.yaml, as people type it and as the command writes it."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import yaml

from amscluster.run.edits.edit import MAX_DOCUMENTS, MAX_LISTED, Edit
from amscluster.run.edits.kinds import KINDS
from amscluster.util.errors import InputError

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_KINDS = [kind for kind in KINDS.values() if kind.is_entry]
_KEYS = {key for kind in _KINDS for key in (kind.kind, *kind.required, *kind.optional)}
_DOCUMENT_KEYS = {key for kind in _KINDS for key in kind.document_keys}
_KEY = rf"({'|'.join(sorted(_KEYS))})\s*[:：]\s*"
_SPACING = re.compile(r"^[\s\-－]+|(?<!\s)\s++(?:#|$)")
_LOOKS_MISTYPED = re.compile(rf"(?i)^(?:[-－｛]|{_KEY})|[\n\x85\u2028\u2029]")
_FORM = (
    "An edit has a few different keys, one below the other, each with some text or a plain list. "
    "Put a text in quotes if it starts with punctuation."
)


def parsed(text: str, path: Path) -> tuple[list[tuple[int, Any]], int | None]:
    """Each entry with its line, and their indent: None in [...], which nothing can follow."""
    try:
        # Events have their lines, keep an id such as 007 as text, and expand no alias.
        start, entries = _entries(yaml.parse(_as_yaml(text), _PARSER), path)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", "not YAML")
        raise InputError(f"{place}: {problem}. {_FORM}") from None
    return entries, 0 if not start else None if start.flow_style else start.start_mark.column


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


class _Dumper(yaml.SafeDumper):
    """Quotes any text that `_as_yaml` would take for mistyped YAML, such as the id `new:17`."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = '"' if _LOOKS_MISTYPED.search(data) else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def written(edits: list[Edit]) -> str:
    form: dict[str, Any] = {"allow_unicode": True, "sort_keys": False, "width": 10_000}
    return yaml.dump([edit.entry() for edit in edits], None, _Dumper, **form) if edits else ""


def _entries(events: Iterator[Any], path: Path) -> tuple[Any, list[tuple[int, Any]]]:
    """The list's opening event, if there is a list, and each entry with its line."""
    start, entries = None, []
    for event in events:
        if isinstance(event, yaml.SequenceStartEvent) and not start:
            start = event
            for first in _within(events):
                number = first.start_mark.line + 1
                entries.append((number, _entry(first, events, f"{path}, line {number}")))
        elif isinstance(event, yaml.NodeEvent) and getattr(event, "value", None) != "":
            line = f"{path}, line {event.start_mark.line + 1}"  # type: ignore[union-attr]
            raise InputError(f"{line}: the edits are one list, and each starts with `- `.")
    return start, entries


def _within(events: Iterator[Any]) -> Iterator[Any]:
    return takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), events)


def _entry(event: yaml.Event, events: Iterator[Any], place: str) -> Any:
    """The entry that starts with `event`. Reading stops as soon as it is too deep or too long."""
    if not isinstance(event, yaml.MappingStartEvent):
        return _text(event, place)
    entry: dict[str, str | list[str]] = {}
    for first in _within(events):
        if (key := _text(first, place)) in entry or len(entry) == MAX_LISTED:
            raise InputError(f"{place}: this is no edit. {_FORM}")
        if isinstance(value := next(events), yaml.SequenceStartEvent):
            most = MAX_DOCUMENTS if key.lower() in _DOCUMENT_KEYS else MAX_LISTED
            entry[key] = [_text(each, place) for each in islice(_within(events), most + 1)]
            if len(entry[key]) > most:
                raise InputError(f"{place}: a list may have {most:,} items at most.")
        else:
            entry[key] = _text(value, place)
    return entry


def _text(event: yaml.Event, place: str) -> str:
    if not isinstance(event, yaml.ScalarEvent):
        raise InputError(f"{place}: this is no edit. {_FORM}")
    return event.value
