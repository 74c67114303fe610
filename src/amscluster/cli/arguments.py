"""The command line. Nothing heavy is imported until a subcommand runs."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any

from amscluster import __version__
from amscluster.cli import table
from amscluster.corpus.options import DATE_ORDERS, ReadOptions
from amscluster.run.edits.kinds import add_edit_options
from amscluster.text.options import SEGMENTERS
from amscluster.topics.settings import MAX_SEED, SAMPLE_SIZE
from amscluster.util.language import LANGUAGES
from amscluster.util.startup import spare_pandas

_INPUT = "Excel, CSV, JSON, Parquet, WARC or text, or a folder of those or of .html"
_NOT_GIVEN = argparse.SUPPRESS  # so that a refit can tell, and use the run's own setting


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="amscluster", description="Sort Chinese and English news into topics without labels."
    )
    parser.add_argument("--version", action="version", version=f"amscluster {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        added.set_defaults(handler=_lazily(handler))
        if not handler.startswith(("table.", "project.")):  # those speak only English
            added.add_argument("--language", choices=LANGUAGES, help="by default, the system's")
        return added

    cluster = command("cluster", "documents.cluster", "sort documents into named topics")
    cluster.add_argument("input", type=Path, metavar="INPUT", help=_INPUT)
    _add_fit(cluster)
    _add_sampling(cluster)
    _add_categories(cluster)
    _add_words(_add_reading(cluster))

    update = command("update", "following.update", "add documents to a run, in place")
    _add_run(update)
    update.add_argument("input", type=Path, metavar="INPUT", help=_INPUT)
    _add_reading(update).add_argument(
        "--new-ids", action="store_true", help="the input's ids mean nothing: number it anew"
    )
    update.add_argument("--restore", action="store_true", help="let removed documents in again")

    undo = command("undo", "following.undo", "take back a run's last update")
    undo.add_argument("run", type=Path, metavar="DIR", help="a finished run's folder")

    remove = command("remove", "following.remove", "erase documents from a run")
    _add_run(remove)
    remove.add_argument(
        "--ids", action="append", default=[], metavar="ID,ID", help="or @FILE, with an id a line"
    )
    remove.add_argument("--before", metavar="DATE", help="all that are dated before this day")

    edit = command("edit", "following.edit", "correct a run's topics, or apply its edits.yaml")
    _add_run(edit)
    add_edit_options(edit)
    edit.add_argument("--take-back", action="store_true", help="delete the last correction")

    page = command("open", "server.command.serve", "read and correct a run in the browser")
    _add_run(page)
    page.add_argument("--no-browser", action="store_true", help="only print the address")

    export = command("export", "export.export", "write a run as an .xlsx workbook")
    _add_run(export)
    export.add_argument("--out", type=Path, required=True, metavar="FILE.xlsx", help="the workbook")

    brief = command("brief", "brief.brief", "write what happened on a day, as a file to send")
    _add_run(brief)
    brief.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=".docx, .html, .md or .json"
    )
    brief.add_argument("--date", metavar="DATE", help="such as 2025-06-13 (default: the latest)")
    brief.add_argument(
        "--days", type=int, default=1, metavar="N", help="a period of N days up to that date"
    )

    asking = command("to-label", "export.to_label", "list the documents most worth labelling")
    _add_run(asking)
    asking.add_argument("--out", type=Path, required=True, metavar="FILE.csv", help="the list")
    asking.add_argument("--count", type=int, metavar="N", help="default: 5 for each topic")

    name = command("name", "naming.name", "ask a language model to name and describe the topics")
    _add_run(name)
    name.add_argument("--model", required=True, metavar="MODEL", help="as the server calls it")
    name.add_argument(
        "--url",
        required=True,
        metavar="URL",
        help="an OpenAI-compatible server, such as http://localhost:8080/v1; any key is read "
        "from OPENAI_API_KEY",
    )
    name.add_argument("--dry-run", action="store_true", help="print the requests, and send none")
    name.add_argument("--again", action="store_true", help="replace earlier suggestions too")
    name.add_argument(
        "--timeout", type=float, default=120, metavar="SECONDS", help="for each (default: 120)"
    )

    predict = command("predict", "documents.predict", "assign new documents with a fitted model")
    predict.add_argument(
        "model", type=Path, metavar="MODEL_DIR", help="a run's folder or its model/"
    )
    predict.add_argument("input", type=Path, metavar="INPUT", help=_INPUT)
    _add_out(predict)
    _add_words(_add_reading(predict), "; the model has its own, which this must match")
    table.add_cell_arguments(predict)

    split = command("split", "documents.split", "cluster the documents of one topic afresh")
    _add_run(split, "--input")
    split.add_argument("cluster", type=int, metavar="CLUSTER", help="the topic's number")
    _add_fit(split)
    _add_sampling(split)

    numbers = command("table", "table.run", "cluster rows of numbers")
    numbers.add_argument("input", type=Path, metavar="INPUT", help="CSV, TSV, XLSX or Parquet")
    _add_fit(numbers)
    _add_columns(numbers, "id", "label")
    table.add_arguments(numbers)

    check = command("check-site", "project.check_site", "try a site's listings and selectors")
    check.add_argument("name", metavar="NAME", help="a preset, or a name under crawl.sites")
    check.add_argument("--configfile", type=Path, metavar="FILE", help="laid over ./config.yaml")

    init = command("init", "project.init", "write a commented config.yaml to start from")
    init.add_argument("folder", type=Path, metavar="DIR", nargs="?", default=Path())

    summary = "run the workflow here, with snakemake's arguments; --refresh adds a site's news"
    commands.add_parser("run", help=summary)
    commands.add_parser("step", help="run one job of the workflow, as `snakemake -p` prints it")
    return parser


def read_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(**{each.name: getattr(args, each.name) for each in fields(ReadOptions)})


def _lazily(handler: str) -> Callable[[argparse.Namespace], None]:
    module, function = handler.rsplit(".", 1)

    def handle(args: argparse.Namespace) -> None:
        command = getattr(import_module(f"amscluster.cli.{module}"), function)
        spare_pandas()
        command(args)

    return handle


def _add_run(parser: argparse.ArgumentParser, *aliases: str) -> None:
    parser.add_argument("run", type=Path, metavar="DIR", help="a finished run's folder")
    summary = "for a folder of release 0.1.0, which holds no texts: where its input has moved to"
    parser.add_argument("--run-input", *aliases, type=Path, metavar="FILE", help=summary)


def _add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the results")


def _add_fit(parser: argparse.ArgumentParser) -> None:
    _add_out(parser)
    parser.add_argument(
        "--n-clusters",
        type=_n_clusters,
        default=_NOT_GIVEN,
        metavar="auto|N",
        help="how many (default: auto)",
    )
    parser.add_argument("--seed", type=_seed, default=_NOT_GIVEN, metavar="N", help="default: 0")


def _add_sampling(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--embedding-model", metavar="NAME", help="a sentence-transformers hub name or folder"
    )
    parser.add_argument(
        "--embedding-prompt", metavar="TEXT", help='read before each text; E5 needs "query: "'
    )
    parser.add_argument(
        "--sample-size",
        type=int,
        default=_NOT_GIVEN,
        metavar="N",
        help=f"fit on at most this many documents and assign the rest (default: {SAMPLE_SIZE})",
    )


def _add_categories(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("your own categories", argument_default=_NOT_GIVEN)
    group.add_argument(
        "--learn-from", metavar="COLUMN", help="rows with a value there are examples of it"
    )
    group.add_argument(
        "--categories", metavar="FILE", help="YAML: each category's name, with keywords or none"
    )
    group.add_argument(
        "--only-categories",
        action=argparse.BooleanOptionalAction,
        help="make no other topics, so that every usable document gets a category",
    )


def _add_columns(group: Any, *roles: str) -> None:
    for role in roles:
        group.add_argument(f"--{role}-column", metavar="NAME", help="default: by its usual names")
    group.add_argument("--encoding", metavar="NAME", help="such as gb18030 (default: detected)")


def _add_reading(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("reading")
    _add_columns(group, "text", "id", "label", "title", "date", "source")
    group.add_argument(
        "--weight-column", metavar="NAME", help="a count such as comments or reads (default: none)"
    )
    group.add_argument(
        "--date-order",
        choices=DATE_ORDERS,
        help="whether 03/05/2024 has the day or the month first (default: as other dates show)",
    )
    group.add_argument(
        "--vectors", type=Path, metavar="FILE", help="your own vectors: .npy or a table"
    )
    return group


def _add_words(group: Any, note: str = "") -> None:
    group.add_argument("--dictionary", type=Path, metavar="FILE", help=f"in jieba's format{note}")
    group.add_argument("--stop-words", type=Path, metavar="FILE", help=f"more words to drop{note}")
    group.add_argument("--segmenter", choices=SEGMENTERS, help=f"default: {SEGMENTERS[0]}{note}")


def _n_clusters(value: str) -> int | None:
    if value.lower() == "auto":
        return None
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"{value!r} is neither auto nor a number of 1 or more")
    return int(value)


def _seed(value: str) -> int:
    if not value.isdecimal() or int(value) > MAX_SEED:
        raise argparse.ArgumentTypeError(f"{value!r} is not a number from 0 to {MAX_SEED}")
    return int(value)
