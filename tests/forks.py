"""A function in a process of its own, forked from one that has done the slow imports."""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

PRELOADED = [
    *(
        "amscluster_crawler.spiders.check",
        "amscluster_crawler.spiders.news",
        "amscluster_crawler.spiders.refresh",
    ),
    *("scrapy.downloadermiddlewares.cookies", "scrapy.extensions.remote_control"),
    *("amscluster.corpus.read", "amscluster.study.verdict", "amscluster.workflow.tracker"),
    *("snakemake.cli", "snakemake.report.html_reporter", "smart_open", "pandas", "pytest"),
]


def forked(function, arguments, environment, seconds):
    """Its exit code, and everything that it printed."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    with tempfile.TemporaryDirectory() as folder:
        console = Path(folder, "console.txt")
        process = context.Process(target=_call, args=(function, arguments, environment, console))
        process.start()
        try:
            process.join(seconds)
        finally:
            process.kill()
        return process.exitcode, console.read_text("utf-8")


def _call(function, arguments, environment, console):
    os.environ.clear()
    os.environ.update(environment)
    with console.open("wb") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    function(*arguments)
