"""amscluster step NAME: one job of the workflow. Its flags are the arguments of its `run`."""

import argparse
import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import is_dataclass
from importlib import import_module
from inspect import Parameter, signature
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

from amscluster.util.errors import MISTAKES, describe_failure
from amscluster.util.startup import spare_pandas
from amscluster.workflow.steps import step_modules


def main(arguments: list[str]) -> None:
    choice = argparse.ArgumentParser("amscluster step", description="Run one job of the workflow.")
    choice.add_argument("name", choices=step_modules())
    name = choice.parse_args(arguments[:1]).name
    module = import_module(step_modules()[name])
    parser = argparse.ArgumentParser(f"amscluster step {name}", description=module.__doc__)
    _add_flags(parser, module.run)
    parser.add_argument("--log", type=Path)
    parser.add_argument("--as-seen", type=Path, help="fail if an input changed since this record")
    flags = vars(parser.parse_args(arguments[1:]))
    spare_pandas()
    log, seen = flags.pop("log"), flags.pop("as_seen")
    try:
        with ExitStack() as stack:
            if log:
                _take_log(log, stack)
            logging.info("%s", " ".join(arguments))
            _call(module.run, flags)
            if seen:
                from amscluster.workflow.seen import check_unchanged

                check_unchanged(seen, [path for path in flags.values() if isinstance(path, Path)])
            logging.info("Done.")
    except MISTAKES as error:
        if log:  # the workflow repeats what follows the program's name, once for all its jobs
            logging.exception("The job failed.")
            with suppress(OSError), log.open("a", encoding="utf-8") as file:
                print(f"amscluster: {describe_failure(error)}", file=file)
        parser.exit(1, f"{parser.prog}: {describe_failure(error)}\n")


def _add_flags(parser: argparse.ArgumentParser, function: Callable[..., Any]) -> None:
    """An argument that is a dataclass gives a flag for each of its fields."""
    for name, parameter in signature(function).parameters.items():
        kind, options = parameter.annotation, dict[str, Any]()
        if is_dataclass(kind):
            _add_flags(parser, parameter.annotation)
            continue
        if isinstance(kind, UnionType):
            (kind,) = set(get_args(kind)) - {NoneType}
            options["nargs"] = "?"  # a rule's input may be empty
        elif get_origin(kind) in (list, Sequence):
            (kind,), options["nargs"] = get_args(kind), "*"
        is_required = parameter.default is Parameter.empty
        default = None if is_required else parameter.default
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, type=kind, required=is_required, default=default, **options)


def _call(function: Any, flags: dict[str, Any]) -> Any:
    return function(
        **{
            name: _call(each.annotation, flags) if is_dataclass(each.annotation) else flags[name]
            for name, each in signature(function).parameters.items()
        }
    )


def _take_log(path: Path, stack: ExitStack) -> None:
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    # After kill -9 the same job may live on as an orphan; it must not finish after us.
    stack.enter_context(FileLock(path.with_name(f".{path.name}.lock")))
    form = "%(asctime)s %(name)s %(message)s"
    logging.basicConfig(filename=path, filemode="w", encoding="utf-8", level="INFO", format=form)
