"""The command's entry: runs a subcommand, and shows a user's mistake without a traceback."""

import gc
import io
import logging
import sys
from collections.abc import Sequence

from amscluster.util.errors import MISTAKES, describe_failure, printable
from amscluster.util.language import ask_for
from amscluster.util.startup import prepare_process


class _Console(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Progress bars replace sys.stderr while they show, so it is looked up each time.
        mark = "amscluster: " * (record.levelno >= logging.WARNING)
        print(mark + printable(record.getMessage()), file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        _run(list(sys.argv[1:] if arguments is None else arguments))
    except MISTAKES as error:
        sys.exit(f"amscluster: {describe_failure(error)}")
    except KeyboardInterrupt:
        sys.exit(130)
    gc.freeze()  # spares the exit a last search of everything that Numba made


def _run(arguments: list[str]) -> None:
    prepare_process()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal without Chinese is no reason to fail
        sys.stdout.reconfigure(errors="replace")
    if arguments[:1] == ["run"]:  # its arguments are Snakemake's, --help included
        from amscluster.cli.project import run

        run(arguments[1:])
        return
    console = _Console()
    console.addFilter(lambda r: r.levelno >= logging.WARNING or r.name == "amscluster.reading")
    logging.getLogger("amscluster").addHandler(console)
    logging.getLogger("amscluster.reading").setLevel(logging.INFO)
    if arguments[:1] == ["step"]:
        from amscluster.cli import step

        step.main(arguments[1:])
    else:
        from amscluster.cli.arguments import build_parser

        args = build_parser().parse_args(arguments)
        ask_for(getattr(args, "language", None))
        try:
            args.handler(args)
        finally:
            ask_for(None)
