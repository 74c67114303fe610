"""A brief's file: written whole or not at all, and only over an earlier brief that is unchanged.

Each file carries a checksum of its own bytes, where its format has room for one.
"""

import io
import json
import re
import zipfile
from datetime import date
from pathlib import Path

import xxhash

from amscluster.report.brief.content import Brief, brief_of
from amscluster.report.brief.markup import as_html, as_markdown
from amscluster.report.brief.outline import outline
from amscluster.run.results.edited_run import EditedRun
from amscluster.util.atomic import atomic
from amscluster.util.errors import InputError
from amscluster.util.language import Language
from amscluster.util.out_folder import check_closed

SUFFIXES = (".docx", ".html", ".md", ".json")
_BLANK = "amscluster 00000000"
_CHECKSUM = re.compile(rb"(.*amscluster )([0-9a-f]{8})(.{0,8})", re.DOTALL)
_MAX_BYTES = 500_000_000


def write_brief(
    edited: EditedRun, path: Path, language: Language, last: date | None = None, days: int = 1
) -> Brief:
    """Write the brief of the `days` up to `last`, in the format that the path's ending names."""
    brief = brief_of(edited, last, days)
    content = _with_checksum(_content(brief, path.suffix.lower(), language))
    with atomic(path) as scratch:
        scratch.write_bytes(content)
        check_replaceable(path)
    return brief


def check_replaceable(path: Path) -> None:
    if path.is_dir() or path.suffix.lower() not in SUFFIXES:
        raise InputError(f"--out {path}: name a file that ends in one of {', '.join(SUFFIXES)}.")
    check_closed(path)
    if not path.exists() or not (size := path.stat().st_size):  # an empty one holds nobody's work
        return
    if size > _MAX_BYTES or _with_checksum(content := path.read_bytes()) != content:
        raise InputError(
            f"{path} was not written by amscluster brief, or has been changed since, and would be "
            "overwritten. Move it, or choose another --out."
        )


def _content(brief: Brief, suffix: str, language: Language) -> bytes:
    """The file, with a blank checksum at its end."""
    if suffix == ".json":
        return json.dumps({**brief, "checksum": _BLANK}, ensure_ascii=False, indent=1).encode()
    paragraphs = outline(brief, language)
    if suffix == ".md":
        return f"{as_markdown(paragraphs)}\n<!-- {_BLANK} -->\n".encode()
    if suffix == ".html":
        return f"{as_html(paragraphs, language)}<!-- {_BLANK} -->\n".encode()
    from amscluster.report.brief.word import as_word  # the other formats need no library

    with zipfile.ZipFile(file := io.BytesIO(as_word(paragraphs)), "a") as archive:
        archive.comment = _BLANK.encode()
    return file.getvalue()


def _with_checksum(content: bytes) -> bytes:
    """The content with the right checksum in its place; nothing, if it has no such place."""
    if not (match := _CHECKSUM.fullmatch(content)):
        return b""
    return match[1] + xxhash.xxh32_hexdigest(match[1] + match[3]).encode() + match[3]
