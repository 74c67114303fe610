"""The YAML of edits.yaml, as people type it and as the command writes it."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import yaml

from amscluster.run.edits.edit import MAX_LISTED, TOO_LONG_A_LIST, Edit
from amscluster.run.edits.kinds import KINDS
from amscluster.util.errors import InputError

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_KEYS = {key for kind in KINDS.values() for key in (kind.kind, *kind.required, *kind.optional)}
_KEY = rf"({'|'.join(sorted(_KEYS))})\s*[:：]\s*"
_SPACING = re.compile(r"^[\s\-－]+|(?<!\s)\s++(?:#|$)")
_FORM = (
    "An edit has a few different keys, one below the other, each with some text or a plain list. "
    "Put a text in quotes if it starts with punctuation."
)


def parsed(text: str, path: Path) -> tuple[list[tuple[str, Any]], int | None]:
    """Each entry with its place, and their indent: None in [...], which nothing can follow."""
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


def written(edits: list[Edit]) -> str:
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
