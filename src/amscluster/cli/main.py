"""The command's entry: runs a subcommand, and shows a user's mistake without a traceback."""

import gc
import io
import logging
import sys
from collections.abc import Sequence

from amscluster.cli.arguments import build_parser
from amscluster.errors import InputError, describe_failure
from amscluster.startup import prepare_process


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    prepare_process()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal without Chinese is no reason to fail
        sys.stdout.reconfigure(errors="replace")
    warnings = logging.StreamHandler()
    warnings.setFormatter(logging.Formatter("amscluster: %(message)s"))
    logging.getLogger("amscluster").addHandler(warnings)
    try:
        if arguments[:1] == ["run"]:  # its arguments are Snakemake's, --help included
            from amscluster.cli.project import run

            run(arguments[1:])
        else:
            args = build_parser().parse_args(arguments)
            args.handler(args)
    except (InputError, OSError, MemoryError) as error:
        sys.exit(f"amscluster: {describe_failure(error)}")
    except KeyboardInterrupt:
        sys.exit(130)
    gc.freeze()  # spares the exit a last search of everything that Numba made
