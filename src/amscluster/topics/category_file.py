"""The user's categories and their keywords, from a YAML file or from Python."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from amscluster.text.word_lists import read_typed_file
from amscluster.topics.settings import MAX_CLUSTERS
from amscluster.util.errors import InputError

# A file, a mapping from names to keywords, or a list of names.
GivenCategories = str | Path | Mapping[Any, Any] | Iterable[Any] | None

LONGEST_NAME = 200
_MAX_KEYWORDS = 200  # of a category
_MAX_CHARACTERS = 1_000_000
_SEPARATOR = re.compile(r"\s*[,，、;；\n]\s*")
_SPACE_IN_CHINESE = re.compile(r"(?<=[^\x00-\u2e7f])\s+|\s+(?=[^\x00-\u2e7f])")
_NOTHING = ("", "~", "null")
_FORM = "Write a line for each category, such as `Sport: [match, team]`, or just `Sport:`."


def read_categories(given: GivenCategories) -> dict[str, list[str]]:
    """Each category's name with its keywords, which may be none, in the order given."""
    if given is None:
        return {}
    place, entries = "categories", given
    if isinstance(given, str | Path):
        place, entries = str(given), _parsed(Path(given).expanduser())
    categories: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for name, keywords in _pairs(entries, place):
        if not (name := " ".join(str(name).split())) or len(name) > LONGEST_NAME:
            raise InputError(f"{place}: a name needs from 1 to {LONGEST_NAME} characters. {_FORM}")
        name = spellings.setdefault(name_key(name), name)
        listed = [*categories.get(name, []), *_keywords(keywords, f"{place}, {name}")]
        categories[name] = [*dict.fromkeys(listed)]
        if len(categories) > MAX_CLUSTERS or len(categories[name]) > _MAX_KEYWORDS:
            raise InputError(
                f"{place}: there may be {MAX_CLUSTERS} categories, "
                f"and {_MAX_KEYWORDS} keywords for each."
            )
    if not categories:
        raise InputError(f"{place} names no category. {_FORM}")
    return categories


def name_key(name: str) -> str:
    """The same for names that differ only in case, spacing or the width of their letters."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _parsed(path: Path) -> Any:
    import yaml

    class Loader(yaml.BaseLoader):  # it keeps names such as 007 and No as they are typed
        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            pairs = self.construct_pairs(node, deep)
            if len({str(key) for key, _ in pairs}) < len(pairs):
                raise InputError(f"{path} has a name twice. Join its keywords on one line.")
            return super().construct_mapping(node, deep)

    if len(text := read_typed_file(path)) > _MAX_CHARACTERS:
        raise InputError(f"{path} is too long for a list of categories. {_FORM}")
    # A Chinese keyboard gives wide spaces, colons and brackets, and no space after a colon.
    text = re.sub(r"(?m)^[ \t\u3000]+", lambda found: re.sub("[^ ]", "  ", found[0]), text)
    text = re.sub(r"(?m)^([^\n:：\"'#\[]+)[:：](?![^\n]*:\s)[ \t\u3000]*", r"\1: ", text)
    text = re.sub(r"(?m)(?<=: )[【［](.*)[】］][ \t]*$", r"[\1]", text)
    try:
        content = yaml.load(text, Loader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(
            f"{path}{line}: {getattr(error, 'problem', 'not YAML')}. {_FORM}"
        ) from None
    if isinstance(content, str):  # a name on each line, which YAML would run together
        return [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]
    is_wrapped = isinstance(content, dict) and [*content] == ["categories"]
    return content["categories"] if is_wrapped else content or {}


def _pairs(entries: Any, place: str) -> Iterator[tuple[Any, Any]]:
    if isinstance(entries, str) or not isinstance(entries, Iterable):
        raise InputError(f"{place} is no list of categories. {_FORM}")
    for entry in [entries] if isinstance(entries, Mapping) else entries:
        if not isinstance(entry, Mapping):
            yield _text(entry, place), None
        elif entry is not entries and "name" in entry and {*entry} <= {"name", "keywords"}:
            yield _text(entry["name"], place), entry.get("keywords")
        else:
            yield from entry.items()


def _keywords(given: Any, place: str) -> Iterator[str]:
    if isinstance(given, Mapping) and [*given] == ["keywords"]:
        given = given["keywords"]
    if given is None or (isinstance(given, str) and given in _NOTHING):
        return
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    for each in given if is_list else [given]:
        for word in filter(None, _SEPARATOR.split(_SPACE_IN_CHINESE.sub(",", _text(each, place)))):
            if len(word) > LONGEST_NAME:
                raise InputError(f"{place}: a keyword may have {LONGEST_NAME} characters at most.")
            yield word


def _text(value: Any, place: str) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise InputError(f"{place}: a name or a keyword must be plain text. {_FORM}")
    return str(value).strip()
