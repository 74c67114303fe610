"""Digests of files, of settings and of the code that a step runs."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import amscluster_crawler
import xxhash

import amscluster
from amscluster.corpus.files import source_files

PACKAGES = {
    package.__name__: Path(package.__path__[0]) for package in (amscluster, amscluster_crawler)
}
_LIBRARIES = (
    *("numpy", "scipy", "numba", "pyarrow", "rjieba", "jieba", "opencc", "stopwordsiso"),
    *("chardet", "turbohtml", "matplotlib"),
)
_IMPORT = re.compile(r"^\s*from (amscluster[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# Files that a module reads, relative to its folder.
_DATA = {
    "amscluster.run.edits.kinds": "[!_]*.py",
    "amscluster.report.html.page": "templates/*",
    "amscluster.study.tables.study": "data/*.csv",
}


def value_digest(value: Any) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps(value, sort_keys=True).encode())


def file_digest(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def path_digest(path: Path) -> str:
    """Of a file's content, or of the names and content of a folder's documents."""
    if not path.is_dir():
        return file_digest(path)
    files = source_files(path)
    return value_digest([(file.relative_to(path).as_posix(), file_digest(file)) for file in files])


@cache
def libraries() -> dict[str, str]:
    """The versions of those that results depend on."""
    from importlib.metadata import version

    return {name: version(name) for name in _LIBRARIES}


def code_digest(module: str) -> str:
    """Of a module and all of ours that it imports, lazily or not."""
    reached, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += _scan(name)[1]
    return value_digest({name: _scan(name)[0] for name in reached})


def _source_file(module: str) -> Path:
    package, *parts = module.split(".")
    path = PACKAGES[package].joinpath(*parts)
    return path / "__init__.py" if (path / "__init__.py").exists() else path.with_suffix(".py")


@cache
def _scan(module: str) -> tuple[list[str], list[str]]:
    """The digests of a module and its data, and the modules that it imports."""
    file = _source_file(module)
    data = sorted(file.parent.glob(_DATA[module])) if module in _DATA else []
    imported = [f"{module}.{each.stem}" for each in data if each.suffix == ".py"]
    for parent, names in _IMPORT.findall(file.read_text("utf-8")):
        children = (f"{parent}.{name}" for name in re.findall(r"\w+", names))
        imported += [parent, *(child for child in children if _source_file(child).is_file())]
    return [file_digest(each) for each in (file, *data) if each.is_file()], imported
