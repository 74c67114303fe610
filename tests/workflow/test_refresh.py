"""A week of `amscluster run --refresh`, against a site on loopback."""

import os
import re
import signal
import threading

import pyarrow.parquet as pq
import pytest
import samples
from commands import amscluster
from crawler.local_site import LocalSite, Reply, article, wait_until
from crawler.newsroom import Section
from months import holding
from projects import SMALL, Project

CATEGORIES = ("edu", "sports", "war")
KEY = "s3cr3t-Value"
TARGET = "cluster_report"


@pytest.fixture
def site():
    site = LocalSite()
    yield site
    site.close()


def found(name):
    category, number = name.split("-")
    return [each for each in samples.articles() if each["category"] == category][int(number)]


def write(name, day):
    head = f'<meta property="article:published_time" content="{day}">'
    return article(name, found(name)["body"].split("\n"), found(name)["title"], head)


def test_seven_days_with_one_missed_one_killed_and_one_broken(tmp_path, site):
    sections = [Section(site, name, write=write) for name in CATEGORIES]
    described = site.described(*CATEGORIES)
    described["categories"]["war"] = f"{site.url}/war.xml?apikey={KEY}"
    site.pages[f"/war.xml?apikey={KEY}"] = lambda path: site.pages["/war/1"]
    crawl = {"delay": 0, "retries": 0, "per_category": 12, "sites": {"local": described}}
    config = SMALL | {"source": "local", "n_clusters": 3, "crawl": crawl}
    project, out = Project(tmp_path, config, {"no_proxy": "*"}), tmp_path / "results/local"

    def publish(count):
        return [name for section in sections for name in section.publish(count)]

    def refresh(**options):
        return project.run(TARGET, "--refresh", installed=True, **options)

    def topics():
        table = pq.read_table(out / "clusters/assignments.parquet").to_pydict()
        names = [each.rpartition("/")[2].removesuffix(".html") for each in table["id"]]
        assert len(set(names)) == len(names)
        return dict(zip(names, table["cluster"], strict=True))

    def holding_the_key():
        files = (path for path in tmp_path.glob("*/**/*") if path.is_file())
        return [path for path in files if KEY.encode() in path.read_bytes()]

    publish(4)  # too old for the study, and for any refresh
    expected = publish(12)
    refresh()  # day 1 is the first crawl
    first, corpus = topics(), (out / "corpus.parquet").stat().st_mtime_ns
    assert sorted(first) == sorted(expected)

    expected += publish(3)  # day 2, with plain Snakemake
    project.run("refresh")
    assert project.pending(TARGET) == {"update": 1, "cluster_report": 1}
    project.run(TARGET)
    second = topics()

    expected += publish(4)  # day 3 is missed
    sections[0].pinned = ["edu-15"]
    expected += publish(4)  # day 4 is killed, as it waits for a second page
    resume = threading.Event()
    stalled = {p: site.pages[p] for p in ("/edu/2", "/sports/2", "/war/2")}
    site.pages |= dict.fromkeys(stalled, lambda path: resume.wait(60) and "")
    before = len(site.log)
    with project.start(TARGET, "--refresh", installed=True) as process:
        wait_until(lambda: stalled.keys() <= {path for path, *_ in site.log[before:]})
        os.killpg(process.pid, signal.SIGKILL)
    assert {path.stat().st_mode & 0o077 for path in holding_the_key()} == {0}
    resume.set()
    assert topics() == second

    expected += publish(2)  # on day 5 a listing is down
    site.pages["/sports/1"] = Reply(status=500)
    printed = refresh(fails=True)
    assert printed.count("sports/1 gave 0 article links") == 1
    assert {name for name in expected if "sports" not in name} <= topics().keys()

    expected += publish(2)  # day 6
    assert re.search(r"Update 3 added 11 documents.*\nLeads of .*\n  1\. ", refresh())
    last = topics()
    assert sorted(last) == sorted(expected)
    assert first.items() <= second.items() <= last.items()
    assert site.requests("/a/") == {f"/a/{name}.html": 1 for name in expected}
    assert (out / "corpus.parquet").stat().st_mtime_ns == corpus

    site.log.clear()  # day 7 has no news
    assert refresh() == ""
    assert site.requests().total() == 1 + len(CATEGORIES)  # robots.txt, and the first pages

    withdrawn = expected[0], expected[-1]  # of the first crawl, and of a refresh
    ids = ",".join(f"{site.url}/a/{name}.html" for name in withdrawn)
    amscluster("remove", out, "--ids", ids)
    refresh()
    assert topics() == {name: last[name] for name in last if name not in withdrawn}
    assert not site.requests("/a/")
    assert not holding(out, *(found(name)["title"] for name in withdrawn))

    project.run("provenance")
    project.run(TARGET, "--report", "results/workflow.html")
    assert not holding_the_key()
    assert "apikey=***" in (out / "provenance.json").read_text("utf-8")


def test_a_file_cannot_be_refreshed(tmp_path):
    printed = Project.create(tmp_path).run("--refresh", installed=True, fails=True)
    assert "Only a site can be refreshed" in printed
    assert not (tmp_path / "results/news/corpus.parquet").exists()
