"""What a site sees of us. Waits are checked from below only, so a slow machine cannot fail them."""

import time
from email.utils import formatdate

import psutil
import pytest
from amscluster_crawler.net.middlewares import retry_after
from crawler.local_site import Reply, article, wait_until

from amscluster import __version__


def test_the_delay_holds_across_categories_and_the_agent_is_honest(project, site):
    site.add_section("edu", 3)
    site.add_section("war", 3)
    project.use(site.described("edu", "war"), per_category=3, delay=0.2, contact="me@example.org")
    assert project.run() == ""  # Scrapy's log is not for the console
    times = site.times()
    assert len(times) == 9
    assert times[-1] - times[0] > 7 * 0.2
    assert site.log[0][0] == "/robots.txt"
    agents = {headers["User-Agent"] for *_, headers in site.log}
    assert agents == {f"amscluster/{__version__} (research crawler; me@example.org)"}
    assert "Spider closed" in project.pages.with_suffix(".log").read_text()


def test_crawl_delay_is_obeyed(project, site):
    site.add_section("edu", 5)
    site.pages["/robots.txt"] = "User-agent: amscluster\nCrawl-delay: 0.3\n"
    assert "asks for 0.3 s" in project.use(site.described("edu")).run()
    assert site.times()[-1] - site.times()[0] > 5 * 0.3


def test_retry_after_pauses_the_whole_host_up_to_the_cap(project, site):
    site.add_section("edu", 5)
    site.pages["/a/edu-0.html"] = [
        Reply(status=429, headers={"Retry-After": "86400"}),
        article("edu-0"),
    ]
    project.use(site.described("edu"), concurrency=1, max_retry_after=1.2).run()
    refused, following, *_ = site.times("/a/")
    assert following - refused >= 1.2


def test_retries_back_off(project, site):
    site.add_section("edu", 1)
    site.pages["/a/edu-0.html"] = [Reply(status=500), Reply(status=500), article("edu-0")]
    project.use(site.described("edu"), per_category=1).run()
    first, second, third = site.times("/a/")
    assert second - first >= 0.5
    assert third - second >= 1


def test_retry_after_reads_seconds_and_dates():
    assert retry_after(b" 120 ") == 120
    in_an_hour = formatdate(time.time() + 3600, usegmt=True).encode()
    assert retry_after(in_an_hour) == pytest.approx(3600, abs=60)
    assert retry_after(b"Wed, 21 Oct 2015 07:28:00 GMT") == 0
    assert [retry_after(value) for value in (None, b"soon", b"-1", b"nan")] == [None] * 4


@pytest.mark.parametrize(
    ("robots", "cause"),
    [("User-agent: *\nDisallow: /", "robots.txt forbids"), (Reply(status=500), "500 for robots")],
)
def test_nothing_is_fetched_without_leave_from_robots(project, site, robots, cause):
    site.add_section("edu", 5)
    site.pages["/robots.txt"] = robots
    assert cause in project.use(site.described("edu"), retries=0).run(expect=2)
    assert list(site.requests()) == ["/robots.txt"]


def test_a_crawl_listens_on_no_port_and_limits_its_connections(project, site):
    site.add_section("edu", 10)
    site.pages |= {path: Reply(wait=60) for path in site.pages if "/a/" in path}
    with project.use(site.described("edu"), per_category=10, concurrency=2).start() as process:
        try:
            wait_until(lambda: len(site.requests("/a/")) >= 2)
            time.sleep(0.3)
            states = [each.status for each in psutil.Process(process.pid).net_connections()]
        finally:
            process.kill()
    assert states == [psutil.CONN_ESTABLISHED] * 2


def test_links_to_another_host_are_followed_only_once_it_is_named(project, new_site):
    site, other = new_site(), new_site()
    other.add_section("edu", 5)
    site.pages["/edu/1"] = other.pages["/edu/1"].replace('"/a/', f'"{other.url}/a/')
    output = project.use(site.described("edu")).run(expect=2)
    assert f"on {other.host}, not in crawl.sites.local.hosts" in output
    assert not other.log
    project.use(site.described("edu", hosts=[other.host])).run()
    assert len(project.extract()[0]) == 5
