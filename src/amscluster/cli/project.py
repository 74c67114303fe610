"""amscluster init, run and check-site: the installed workflow, in the user's own folder."""

import argparse
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from amscluster_crawler.reasons import LISTING_BROKE

from amscluster.util.errors import InputError, printable
from amscluster.workflow.steps import workflow_folder

if TYPE_CHECKING:
    from amscluster_crawler.config import CrawlConfig

_CONFIG = Path("config.yaml")


def init(args: argparse.Namespace) -> None:
    config = args.folder / _CONFIG
    if config.exists():
        raise InputError(f"{config} exists already. Edit it, or name another folder.")
    args.folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(workflow_folder() / _CONFIG, config)
    profile = args.folder / "envs/slurm/config.yaml"
    if not profile.exists():
        profile.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(workflow_folder() / "envs/slurm/config.yaml", profile)
    print(f"Wrote {config}. Edit it if you like, then run `amscluster run` in {args.folder}.")


def run(arguments: list[str]) -> None:
    """Become Snakemake."""
    if "--refresh" in arguments:
        _refresh([argument for argument in arguments if argument != "--refresh"])
    sys.argv = _snakemake(arguments)
    runpy.run_module("snakemake", run_name="__main__")


def _refresh(arguments: list[str]) -> NoReturn:
    """Two runs, since the second's jobs depend on what the first has fetched.

    The second follows a broken listing too, and takes up whatever a killed run left undone.
    """
    is_dry = {"-n", "--dry-run", "--dryrun"} & set(arguments)
    quiet = [] if is_dry else ["--quiet", "all"]  # cron mails whatever is printed
    python, has_broken = [sys.executable, "-P", "-m"], False
    fetch = [*python, *_snakemake(arguments, *quiet, "--until", "refresh")]
    with subprocess.Popen(fetch, stderr=subprocess.PIPE) as fetching:
        for line in fetching.stderr or ():
            has_broken |= LISTING_BROKE.encode() in line
            sys.stderr.buffer.write(line)
            sys.stderr.flush()
    if fetching.returncode and not has_broken:
        sys.exit(fetching.returncode)
    updating = subprocess.run([*python, *_snakemake(arguments, *quiet)])
    sys.exit(updating.returncode or fetching.returncode)


def _snakemake(arguments: list[str], *options: str) -> list[str]:
    """Its command line, set to carry on after a run that was killed.

    The workflow holds a lock of its own that ends with its process, so Snakemake's, which
    outlives a kill, is not needed.
    """
    command = ["snakemake", "--snakefile", str(workflow_folder() / "Snakefile"), *options]
    given = ("-c", "--cores", "-j", "--jobs", "--profile")
    if not any(argument.startswith(given) for argument in arguments):
        command += ["--cores", "all"]
    return [*command, "--nolock", "--rerun-incomplete", *arguments]


def check_site(args: argparse.Namespace) -> None:
    from amscluster.workflow.config import load_config

    files = [file for file in (_CONFIG.exists() and _CONFIG, args.configfile) if file]
    try_site(args.name, load_config(*files).crawl)


def try_site(name: str, config: "CrawlConfig") -> None:
    """Try a site's listings and selectors, and store nothing."""
    from amscluster_crawler.spiders.base import run_spider
    from amscluster_crawler.spiders.check import CheckSpider

    config.site(name)  # refuses an unknown name before Scrapy starts
    run_spider(CheckSpider, site=name, config=config, show=_show)
    print(f"{name} passed its check.")


def _show(line: str) -> None:
    print(printable(line), flush=True)
