"""Sites on loopback, made-up articles for them, and the crawler run as a real process."""

import json
import os
import random
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.extract import assemble, extract_batch, extract_shard
from amscluster_crawler.storage.folder import sealed_batches
from forks import forked

from crawler import run_step

RUN_STEP = Path(run_step.__file__)
WORDS = re.findall(
    "..",
    "今天记者表示发展工作学校学生市场银行医院健康比赛球队部队训练城市政府"
    "企业研究问题时间开始已经进行重要活动服务管理建设社会技术提高继续有关",
)


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    wait: float = 0


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        site.log.append((self.path, time.monotonic(), self.headers))
        reply = site.pages.get(self.path, site.otherwise)
        if isinstance(reply, list):  # in turn; the last one stays
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        if callable(reply):
            reply = reply(self.path)
        if not isinstance(reply, Reply):
            reply = Reply(reply)
        site.closing.wait(reply.wait)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": "text/html", "Content-Length": len(body)} | reply.headers
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = headers["Content-Length"] != len(body)

    def do_CONNECT(self):
        self.do_GET()

    def log_message(self, *_):
        pass


class LocalSite(ThreadingTCPServer):
    """`pages` maps a path to a body, a Reply, a function of the path, or a list of those."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        self.pages, self.log = {}, []
        self.otherwise = Reply("Not found", 404)
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # the crawler may hang up
            super().handle_error(request, client_address)

    def requests(self, part=""):
        return Counter(path for path, *_ in self.log if part in path)

    def times(self, part=""):
        return [moment for path, moment, _ in self.log if part in path]

    def add_section(self, category, count, rows=20):
        """Articles at /a/CATEGORY-N.html, listed at /CATEGORY/1 and its next pages."""
        names = [f"{category}-{number}" for number in range(count)]
        self.pages |= {f"/a/{name}.html": article(name) for name in names}
        for page, start in enumerate(range(0, count, rows), 1):
            more = f"/{category}/{page + 1}" if start + rows < count else None
            links = [f"/a/{name}.html" for name in names[start : start + rows]]
            self.pages[f"/{category}/{page}"] = listing(links, more)

    def described(self, *categories, **settings):
        """The config of a site whose sections came from add_section."""
        listings = {category: [f"{self.url}/{category}/1"] for category in categories}
        return {"categories": listings, "article_urls": "/a/", "body": "div.story"} | settings


def paragraphs(name):
    rng = random.Random(name)

    def sentence():
        return "，".join("".join(rng.choices(WORDS, k=6)) for _ in range(4)) + "。"

    return [sentence() + sentence() for _ in range(3)]


def text_of(name):
    return "\n".join(paragraphs(name))


def as_html(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


def page(title, content, head=""):
    return (
        f"<!DOCTYPE html><html><head>{head}<title>{title}_某某网</title></head><body>"
        '<nav><a href="/">首页</a> <a href="/edu/1">教育</a> <a href="/war/1">军事</a></nav>'
        f"<h1>{title}</h1>{content}"
        "<footer>版权所有，未经授权禁止转载。</footer></body></html>"
    )


def redirect(location):
    return Reply(status=302, headers={"Location": location})


def dated(name, day):
    return article(name, head=f'<meta property="article:published_time" content="{day}">')


def article(name, lines=None, title=None, head=""):
    story = as_html(paragraphs(name) if lines is None else lines)
    return page(title or f"标题{name}", f'<div class="story">{story}</div>', head)


def listing(links, next_page=None):
    rows = "".join(f'<li><a href="{link}">一条新闻</a></li>' for link in links)
    more = f'<a href="{next_page}">下一页</a>' if next_page else ""
    return page("列表", f"<ul>{rows}</ul>{more}")


def environment(**changes):
    kept = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    return kept | changes


class Project:
    """A pages folder with its settings, which tests change between runs."""

    def __init__(self, folder):
        self.pages = folder / "pages"
        self.name = "local"
        self.settings = {"delay": 0, "per_category": 5, "sites": {}}

    def use(self, site, **settings):
        self.settings["sites"][self.name] = site
        self.settings |= settings
        return self

    def _arguments(self, step):
        return step, self.name, json.dumps(self.settings), str(self.pages)

    def start(self, stderr=subprocess.PIPE, **variables):
        """A crawl in a new interpreter."""
        return subprocess.Popen(
            [sys.executable, RUN_STEP, *self._arguments("crawl")],
            env=environment(**variables),
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )

    def run(self, step="crawl", expect=0, **variables):
        """Everything that the step printed. It is forked: imports would be most of its time."""
        code, output = forked(run_step.main, self._arguments(step), environment(**variables), 120)
        assert code == expect, output
        assert expect == 1 or "Traceback" not in output
        return output

    def extract(self, shards=1):
        """The corpus's rows, and the summary's nonzero counts by category."""
        arguments = self.name, CrawlConfig.model_validate(self.settings), self.pages
        parts = [extract_shard(*arguments, shard, shards) for shard in range(shards)]
        corpus, summary = assemble(*arguments, parts)
        counts = {
            row.pop("category"): {key: count for key, count in row.items() if count}
            for row in summary.to_pylist()
        }
        return corpus.to_pylist(), counts

    def batches(self):
        """The rows of each refresh's batch."""
        config = CrawlConfig.model_validate(self.settings)
        folders = sealed_batches(self.pages)
        return [extract_batch(self.name, config, folder).to_pylist() for folder in folders]


def name_of(row):
    return row["url"].rsplit("/", 1)[1].split(".")[0]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
