"""amscluster table: cluster rows of numbers."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from amscluster.cluster.options import DEFAULT_RULE, RULES
from amscluster.corpus.numbers.options import MISSING, TableOptions
from amscluster.study.tables.options import SCALES, FitOptions
from amscluster.util.errors import printable

if TYPE_CHECKING:
    from amscluster.study.tables.result import TableResult

_LISTED = 30
_REASONS = {
    "id": "an id",
    "label": "a label",
    "text": "not numbers",
    "constant": "constant",
    "empty": "empty",
    "unchosen": "not chosen",
}
_SCALINGS = {
    "standard": "Scaled each column to mean 0 and standard deviation 1 (--scale none does not).",
    "minmax": "Scaled each column to run from 0 to 1.",
    "none": "Not scaled: the columns were used as they are (--scale standard weighs them alike).",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The options beyond those that `table` shares with `cluster`."""
    names: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "NAME"}
    parser.add_argument("--columns", help="use just these columns", **names)
    parser.add_argument("--exclude", help="leave these columns out", **names)
    parser.add_argument(
        "--scale",
        choices=SCALES,
        default="auto",
        help="auto standardises the columns if their spreads differ more than tenfold",
    )
    parser.add_argument(
        "--rule",
        choices=RULES,
        default=DEFAULT_RULE,
        help=f"how K is chosen (default: {DEFAULT_RULE})",
    )
    parser.add_argument(
        "--k-max", type=int, metavar="N", help="the largest K to try (default: sqrt(rows), to 60)"
    )
    add_cell_arguments(parser)


def add_cell_arguments(parser: argparse.ArgumentParser) -> None:
    """The options for reading numbers, which `predict` needs too."""
    parser.add_argument(
        "--missing",
        choices=MISSING,
        default="stop",
        help="at a missing value: stop (default), skip the row, or fill in the column's median",
    )
    parser.add_argument(
        "--decimal", choices=".,", metavar="MARK", help=". or , where the numbers don't show which"
    )


def run(args: argparse.Namespace) -> None:
    from amscluster.study.tables.run import cluster_table

    reading, fitting = TableOptions(**_given(TableOptions, args)), _given(FitOptions, args)
    _show(cluster_table(args.input, args.out, reading, FitOptions(**fitting)), args)


def predict(model_folder: Path, args: argparse.Namespace) -> None:
    """`amscluster predict` with a model of `amscluster table`."""
    from amscluster.study.tables.run import predict_table

    reading = TableOptions(**_given(TableOptions, args))
    _show(predict_table(model_folder, args.input, args.out, reading), args)


def _given(options: type, args: argparse.Namespace) -> dict[str, Any]:
    return {each.name: getattr(args, each.name) for each in fields(options) if each.name in args}


def _show(result: "TableResult", args: argparse.Namespace) -> None:
    from rich import box
    from rich.table import Table

    from amscluster.cli.console import plain_console

    console = plain_console()
    table = Table("Cluster", "Rows", "Name", box=box.SIMPLE_HEAD)
    table.columns[0].justify = table.columns[1].justify = "right"
    sizes = result.centres()[1]
    for cluster, name in enumerate(result.model.names[: 2 * _LISTED]):
        table.add_row(str(cluster), f"{sizes[cluster]:,}", printable(name))
    if len(sizes) > 2 * _LISTED:
        table.add_row("…", f"{sizes[2 * _LISTED :].sum():,}", "the rest are in clusters.csv")
    console.print("\n".join(map(printable, _account(result))), soft_wrap=True)
    console.print(table)
    console.print(printable(f"Report: {args.out / 'report.html'}"), soft_wrap=True)


def _account(result: "TableResult") -> list[str]:
    """What was read, what was done to it, and how well it divides."""
    data, model, choice = result.data, result.model, result.choice
    lines = [
        f"Used {len(data.values):,} rows and {len(model.features):,} of "
        f"{data.table.num_columns:,} columns: {_listed(model.features)}.",
        *(f"Left out ({_REASONS[why]}): {_listed(names)}." for why, names in data.left_out.items()),
        _SCALINGS.get(model.scaling.method, "Scaled as the model's own table was."),
    ]
    if result.skipped:
        lines.append(f"Rows with missing values, given cluster -1: {result.skipped:,}.")
    if result.filled:
        lines.append(f"Rows with missing values, filled with medians: {result.filled:,}.")
    if choice:
        verdict = "K =" if choice.clear else "The data show no clear K. The best candidate is K ="
        others = f"; runners-up {_listed(choice.runners_up)}" if choice.runners_up else ""
        lines.append(f"{verdict} {choice.k}, by the {choice.rule} rule{others}.")
        if choice.simplified:
            lines.append("The rule's peak, at a large K, was not clear, so it preferred a small K.")
    if result.silhouette is not None:
        lines.append(f"Mean silhouette {result.silhouette:.3f}.")
    if result.agreement:
        lines.append(
            "Against {}: NMI {:.3f}, ARI {:.3f}.".format(data.label_column, *result.agreement)
        )
    return lines


def _listed(items: list[Any]) -> str:
    more = f" and {len(items) - _LISTED:,} more" if len(items) > _LISTED else ""
    return ", ".join(str(item)[:60] for item in items[:_LISTED]) + more
