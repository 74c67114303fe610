"""What the console says when the workflow ends."""

from pathlib import Path

from amscluster.report.scores import MEASURE_NAMES, Row, ScoreGrid, method_name, variant_grids
from amscluster.report.verdict import caveat, findings, significant
from amscluster.run.results.overview import read_overview, rising_summary, update_summary
from amscluster.util.errors import printable


def verdict(folder: Path, model_written: bool, compared: bool) -> str:
    import pyarrow.csv  # the Snakefile imports this module at every start

    from amscluster.util.parquet_files import read_table

    overview = read_overview(folder / "clusters")
    clusters = overview["clusters"]
    grid = ScoreGrid(read_table(folder / "scores.parquet").to_pylist())
    tests = pyarrow.csv.read_csv(folder / "significance.csv").to_pylist()
    lines = [
        "",
        f"{len(clusters)} clusters, found without labels:",
        *(f"{row['cluster']:>4} {row['size']:>9,}  {row['name']}" for row in clusters),
        *update_summary(overview),
        *rising_summary(overview),
        "",
        *(english for english, _ in findings(grid)),
        *_standings(grid, tests),
        caveat(grid)[0],
    ]
    if compared:
        variants = variant_grids(read_table(folder / "compare.parquet").to_pylist())
        lines += ["", *(_variant(name, each) for name, each in variants.items())]
        lines.append(f"Variants: {folder / 'compare.csv'}")
    if model_written:
        lines.append("The sample is model-written: its scores are no evidence about real news.")
    lines += [f"Scores: {folder / 'scores.csv'}", f"Report: {folder / 'report.html'}", ""]
    return "\n".join(map(printable, lines))


def bulletin(folder: Path) -> str:
    """What the console says after a run that ends with the clusters."""
    overview = read_overview(folder / "clusters")
    return "\n".join(map(printable, [*update_summary(overview), *rising_summary(overview)]))


def _standings(grid: ScoreGrid, tests: list[Row]) -> list[str]:
    heading = f"  {'AMS against':<24} wins  ties  losses  mean lead"
    lines = [heading + ("  significant wins, losses" if grid.repeated else "")]
    for baseline in grid.baselines:
        wins, ties, losses, lead = grid.tally(baseline)
        line = f"  {method_name(baseline)[0]:<24}{wins:>5}{ties:>6}{losses:>8}{lead:>+11.3f}"
        if grid.repeated:
            line += "{:>18}{:>8}".format(*significant(grid, tests, baseline))
        lines.append(line)
    return lines


def _variant(name: str, grid: ScoreGrid) -> str:
    size = grid.sizes[-1]
    scores = (f"{s} {grid.score(s, size, 'ams', grid.judge).value:.3f}" for s in grid.selectors)
    return f"{name} (AMS, {MEASURE_NAMES[grid.judge][0]}, T = {size}): {', '.join(scores)}"
