"""Print the benchmark table: run.py [TOPIC ...], where bench_TOPIC.py holds a topic's rows."""

import sys
from importlib import import_module
from pathlib import Path

from timing import Row

TOPICS = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*"))


def _seconds(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:,.{int(value < 99)}f} s"


def _line(row: Row) -> str:
    ratio = row.theirs / row.ours
    speed = f"{ratio:,.{int(ratio < 20)}f}×" if ratio >= 0.95 else f"{1 / ratio:.3g}× the time"
    peak = f"{row.peak_mb:,.0f} MB" if row.peak_mb else ""
    cells = row.interface, row.against, _seconds(row.ours), _seconds(row.theirs), speed
    return f"| {' | '.join((*cells, row.target, peak, row.note))} |"


def main(topics: list[str]) -> None:
    if unknown := set(topics) - set(TOPICS):
        raise SystemExit(f"No topic {unknown.pop()!r}; choose from {', '.join(TOPICS)}.")
    print("| Ours | Against | Our time | Theirs | Speed | Target | Peak | Note |")
    print("| --- | --- | ---: | ---: | ---: | --- | ---: | --- |")
    for topic in topics or TOPICS:
        for row in import_module(f"bench_{topic}").rows():
            print(_line(row), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
