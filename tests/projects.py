"""A folder in which the real Snakemake runs a small grid."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow.parquet as pq
import samples
import yaml
from forks import forked

SMALL = {
    "source": "news.parquet",
    "selectors": ["tfidf", "chi"],
    "metrics": ["euclidean", "cosine"],
    "ensemble_sizes": [4, 8],
    "tables": [],
}
UNDRAWN = "scores", "cluster_report"  # every table of the results, without the slow figures


def _snakemake(folder, command):
    os.chdir(folder)
    sys.argv = command
    runpy.run_module("snakemake", run_name="__main__")


@dataclass
class Project:
    folder: Path
    config: dict = field(default_factory=lambda: dict(SMALL))
    env: dict = field(default_factory=dict)

    @classmethod
    def create(cls, folder, **changes):
        folder.mkdir(exist_ok=True)
        samples.write_corpus(folder / "news.parquet", 12, kind=list("ab") * 30)
        return cls(folder, SMALL | changes)

    def copy(self, folder):
        """As results reach another machine: without .snakemake/."""
        shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(".snakemake"))
        return Project(folder, dict(self.config), dict(self.env))

    def _arguments(self, arguments, installed):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(self.config), "utf-8")
        own = self.folder / "Snakefile"
        plain = ["snakemake", "-s", own if own.exists() else samples.ROOT / "Snakefile"]
        command = ["amscluster", "run"] if installed else plain
        return [*map(str, [*command, "--cores", 2, *arguments])]

    def start(self, *arguments, installed=False):
        """In a new interpreter."""
        return subprocess.Popen(
            [sys.executable, "-m", *self._arguments(arguments, installed)],
            cwd=self.folder,
            env=os.environ | self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, fails=False, installed=False):
        """What it printed. Plain Snakemake in the usual environment is forked, to start sooner."""
        if installed or self.env or os.name == "nt":
            with self.start(*arguments, installed=installed) as process:
                printed, code = process.communicate(timeout=600)[0], process.returncode
        else:
            command = self.folder, self._arguments(arguments, installed)
            code, printed = forked(_snakemake, command, dict(os.environ), 600)
        assert code is not None, printed[-4000:]
        assert bool(code) == fails, printed[-4000:]
        return printed

    def pending(self, *arguments):
        """How many jobs of each rule a run would do."""
        rules = re.findall(r"^(?:local)?rule (\w+):", self.run("-n", *arguments), re.MULTILINE)
        return Counter(rule for rule in rules if rule != "all")

    def results(self, name="news"):
        """Every table of the results, but for how the work was sharded."""
        out = self.folder / "results" / name
        files = [path for path in out.rglob("*.parquet") if path.parent.name != "shards"]
        tables = {str(path.relative_to(out)): pq.read_table(path).to_pydict() for path in files}
        return tables | {str(p.relative_to(out)): p.read_bytes() for p in out.rglob("*.csv")}
