"""JSON Lines, and a JSON array of the same records. Values are read as text."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from amscluster.corpus import limits
from amscluster.corpus.arrays import spell, strings
from amscluster.corpus.delimited import unfenced
from amscluster.corpus.rows import Grid
from amscluster.corpus.stream import line_blocks, utf8_blocks
from amscluster.errors import InputError

Records = tuple[list[dict[str, Any]], list[int]]
# Files that people put together by hand hold raw tabs and line breaks inside strings.
_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"(?:[\s,]|//[^\n]*)*")


def read_json(path: Path, encoding: str | None) -> Iterator[Grid]:
    """The keys are those of the first few megabytes."""
    start = unfenced(next(utf8_blocks(path, encoding), b"")[:1000]).lstrip()
    if start.startswith(b"[") or re.match(rb"{\s*[\r\n]", start):
        batches = _whole(path, encoding)
    else:
        batches = _by_line(line_blocks(path, encoding), path)
    names: dict[str, None] = {}
    late: set[str] = set()
    for records, numbers in batches:
        keys = dict.fromkeys(chain.from_iterable(records))
        names = names or keys
        limits.check_columns(len(names), path)
        late |= keys.keys() - names.keys()
        if records:
            columns = [strings([spell(record.get(name)) for record in records]) for name in names]
            yield Grid(pa.Table.from_arrays(columns, names=list(names)), numbers)
    if late:
        logging.getLogger("amscluster").warning(
            "%s: the keys %s were not read, since the first records lack them.", path, sorted(late)
        )


def _by_line(blocks: Iterable[bytes], path: Path) -> Iterator[Records]:
    number = 0
    for block in blocks:
        records, numbers = [], []
        for line in unfenced(block).splitlines():
            number += 1
            text = line.decode().strip().removesuffix(",")
            if text and not text.startswith("//"):
                try:
                    records.append(_record(_DECODER.decode(text), path, number))
                except (json.JSONDecodeError, RecursionError) as error:
                    raise _invalid(path, number, error) from None
                numbers.append(number)
        yield records, numbers


def _whole(path: Path, encoding: str | None) -> Iterator[Records]:
    data = bytearray()
    for block in utf8_blocks(path, encoding):
        data += block
        limits.check_loaded(len(data), path, "JSON Lines")
    text = unfenced(bytes(data)).decode().strip()
    if text.startswith("["):
        text = text[1:].removesuffix("]")
    records, numbers, at, line = [], [], 0, 1
    counted = 0
    while (at := _GAP.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", counted, at)
        counted = at
        try:
            value, at = _DECODER.raw_decode(text, at)
        except (json.JSONDecodeError, RecursionError) as error:
            raise _invalid(path, getattr(error, "lineno", line), error) from None
        records.append(_record(value, path, line))
        numbers.append(line)
    yield records, numbers


def _record(value: object, path: Path, line: int) -> dict[str, Any]:
    if isinstance(value, str):
        return {"text": value}
    if not isinstance(value, dict):
        raise InputError(f'{path}, line {line}, is not an object such as {{"text": "..."}}.')
    return value


def _invalid(path: Path, line: int, error: Exception) -> InputError:
    reason = getattr(error, "msg", "nested too deeply")
    return InputError(f"{path}, line {line}, is not valid JSON ({reason}). Mend or remove it.")
