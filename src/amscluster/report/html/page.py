"""Offline pages, in English and Chinese."""

import hashlib
import os
import re
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from amscluster import __version__
from amscluster.report.palette import colour
from amscluster.util.atomic import atomic

TEMPLATES = Path(__file__).with_name("templates")
URL_LENGTH = 2000
_WEB_URL = re.compile(r"https?://[^\x00-\x1f]+", re.IGNORECASE | re.ASCII)
_BOTH = Markup('<span class="en">{}</span><span class="zh" lang="zh-Hans">{}</span>')


def write_page(template: str, path: Path, **context: Any) -> None:
    """Fill a template that extends base.html, and write it atomically."""
    save_page(render_page(template, **context), path)


def render_page(template: str, **context: Any) -> bytes:
    # A file name that is not valid Unicode reaches us with lone surrogates.
    return _environment().get_template(template).render(context).encode(errors="replace")


def save_page(page: bytes, path: Path) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(page)


def both(english: object, chinese: object) -> Markup:
    """A text in both languages, of which the reader sees one; `t` in templates."""
    return _BOTH.format(english, chinese)


def web_url(url: str | None) -> str | None:
    """The URL if it is safe to link to."""
    url = (url or "").strip()
    return url if len(url) <= URL_LENGTH and _WEB_URL.fullmatch(url) else None


def number(value: float | None, digits: int | None = None) -> str:
    """12,345 or 0.123, and a dash for what is missing."""
    if value is None or value != value:
        return "–"
    if digits is None:
        digits = 0 if isinstance(value, int) else 3
    if digits == 3 and 0 < value < 0.0005:  # a short time or a small spread is not zero
        return "<0.001"
    return f"{value:,.{digits}f}"


def percent(share: float) -> str:
    """A whole percentage that shows neither a few as none nor most as all."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def clip(text: object, length: int = 60) -> str:
    """A user's text, shortened so that no input can swell the page."""
    text = str(text)
    return text if len(text) <= length else text[: length - 1] + "…"


def clip_middle(text: str, length: int = 200) -> str:
    """For ids, which tend to differ at their ends."""
    return text if len(text) <= length else f"{text[: length // 2 - 1]}…{text[-length // 2 :]}"


def _inline(names: Iterable[str], suffix: str) -> Markup:
    files = (TEMPLATES / name for name in names if name.endswith(suffix))
    return Markup("\n".join(file.read_text(encoding="utf-8") for file in files))


def _sha256(script: str) -> str:
    return b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _bytecode_cache() -> FileSystemBytecodeCache | None:
    """Compiling the templates would take 7% of a small run, so keep them beside our bytecode."""
    folder = Path(__file__).with_name("__pycache__")
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
    if not os.access(folder, os.W_OK):
        return None
    return FileSystemBytecodeCache(str(folder), f"jinja-{__version__}-%s.cache")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        bytecode_cache=_bytecode_cache(),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(t=both, colour=colour, inline=_inline, version=__version__)
    environment.filters.update(
        clip=clip,
        clip_middle=clip_middle,
        number=number,
        percent=percent,
        sha256=_sha256,
        web_url=web_url,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment
