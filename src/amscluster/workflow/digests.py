"""The versions of the code and the libraries that a step runs."""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import amscluster_crawler

import amscluster
from amscluster.corpus.digests import file_digest, value_digest

PACKAGES = {
    package.__name__: Path(package.__path__[0]) for package in (amscluster, amscluster_crawler)
}
# Those that results depend on.
LIBRARIES = (
    *("numpy", "scipy", "numba", "pyarrow", "rjieba", "jieba", "opencc", "stopwordsiso"),
    *("chardet", "turbohtml", "matplotlib"),
)
_IMPORT = re.compile(r"^\s*from (amscluster[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_PACKAGE = re.compile(r"^\s*(?:from|import) (\w+)", re.MULTILINE)
# Files that a module reads, relative to its folder.
_DATA = {
    "amscluster.run.edits.kinds": "[!_]*.py",
    "amscluster.report.html.page": "templates/*",
    "amscluster.study.tables.study": "data/*.csv",
}


@cache
def library_version(name: str) -> str:
    from importlib.metadata import version

    return version(name)


def code_versions(module: str) -> dict[str, Any]:
    """A digest of a module and all of ours that it imports, lazily or not, and their libraries."""
    reached, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += _scan(name).modules
    libraries = sorted({library for name in reached for library in _scan(name).libraries})
    return {
        "code": value_digest({name: _scan(name).digests for name in reached}),
        "libraries": {name: library_version(name) for name in libraries},
    }


def _source_file(module: str) -> Path:
    package, *parts = module.split(".")
    path = PACKAGES[package].joinpath(*parts)
    return path / "__init__.py" if (path / "__init__.py").exists() else path.with_suffix(".py")


class _Scanned(NamedTuple):
    digests: list[str]  # of a module and its data
    modules: list[str]  # of ours, that it imports
    libraries: set[str]


@cache
def _scan(module: str) -> _Scanned:
    file = _source_file(module)
    data = sorted(file.parent.glob(_DATA[module])) if module in _DATA else []
    imported, source = [], file.read_text("utf-8")
    for parent, names in _IMPORT.findall(source):
        children = (f"{parent}.{name}" for name in re.findall(r"\w+", names))
        imported += [parent, *(child for child in children if _source_file(child).is_file())]
    digests = [file_digest(each) for each in (file, *data) if each.is_file()]
    return _Scanned(digests, imported, set(_PACKAGE.findall(source)).intersection(LIBRARIES))
