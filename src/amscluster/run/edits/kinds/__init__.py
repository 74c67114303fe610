"""The kinds of edit. Each module here defines one, and needs no mention anywhere else."""

from argparse import ArgumentParser
from functools import partial
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from amscluster.run.edits.edit import Edit, at_place
from amscluster.util.errors import InputError

KINDS: dict[str, type[Edit]] = {
    each.kind: each
    for module in (import_module(found.name) for found in iter_modules(__path__, f"{__name__}."))
    for each in vars(module).values()
    if isinstance(each, type) and issubclass(each, Edit) and each.__module__ == module.__name__
}


def read_entry(place: str, entry: Any) -> Edit:
    """The edit that an entry describes, such as {"rename": 3, "to": "体育"}."""
    said = {str(k).lower(): v for k, v in entry.items()} if isinstance(entry, dict) else {}
    with at_place(place):
        names = [name for name, kind in KINDS.items() if kind.is_entry]
        if len(kinds := [KINDS[key] for key in said if key in names]) != 1:
            raise InputError(f"an edit starts with one of {', '.join(names)}, and a colon.")
        (kind,) = kinds
        for key in sorted(set(kind.required) - set(said)):
            raise InputError(f"{kind.kind} needs `{key}:`.")
        for key in sorted(set(said) - {kind.kind, *kind.required, *kind.optional}):
            raise InputError(f"{kind.kind} takes no `{key:.40}:`.")
        return kind.from_entry(place, said)


def add_edit_options(parser: ArgumentParser) -> None:
    """Give the command an option for each kind. `edits` gets each kind and value, in order."""
    group = parser.add_argument_group(
        "corrections", "3 is a topic, s12 a subtopic, story7 a story."
    )
    for name, kind in KINDS.items():
        tagged = partial(lambda name, text: (name, text), name)
        options: dict[str, Any] = {"dest": "edits", "action": "append", "default": []}
        group.add_argument(f"--{name}", type=tagged, metavar=kind.usage, help=kind.help, **options)


def read_option(kind: str, text: str) -> Edit:
    """The edit that an option of `amscluster edit` describes, such as --rename 3=体育."""
    with at_place(place := f"--{kind} {text[:100]}"):
        return KINDS[kind].from_entry(place, KINDS[kind].option_entry(text))
