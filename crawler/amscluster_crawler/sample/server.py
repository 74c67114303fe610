"""The sample's articles, rendered into listing and article pages and served on loopback."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import urlsplit

# The crawler asks the server for this host as it would ask a proxy. So no URL holds the port,
# the name is never looked up, and the user's own proxy stays out of the way.
HOST = "sample.invalid"

_ROWS_A_PAGE = 15
_SECTIONS = {"edu": "教育", "finance": "财经", "health": "健康", "sports": "体育", "war": "军事"}
_PAGE = """<!DOCTYPE html>
<html lang="zh-CN"><head><meta charset="utf-8"><title>{title}_示例新闻网</title></head>
<body>
<header><a href="/">示例新闻网</a><nav>{menu}</nav></header>
<main><p class="crumbs"><a href="/">首页</a> &gt; {section}</p>
<h1>{title}</h1>
{content}
</main>
<footer><p>免责声明：本站文章均由模型撰写，人物与事件纯属虚构，仅供演示软件之用。</p>
<p>示例新闻网{section}频道 | 关于我们 | 联系方式</p></footer>
</body></html>"""


def _page(section: str, title: str, content: str) -> str:
    menu = " ".join(f'<a href="/{name}/">{label}</a>' for name, label in _SECTIONS.items())
    return _PAGE.format(menu=menu, section=section, title=escape(title), content=content)


def render(categories: Mapping[str, list[dict[str, str]]]) -> dict[str, str]:
    """Every page by its path."""
    pages = {"/robots.txt": "User-agent: *\nAllow: /\n", "/": _page("", "首页", "")}
    for category, articles in categories.items():
        section, rows = _SECTIONS[category], []
        for number, article in enumerate(articles, 1):
            path, date = f"/{category}/{number:03d}.html", escape(article["date"])
            story = "".join(f"<p>{escape(line)}</p>" for line in article["body"].split("\n"))
            content = f'<time datetime="{date}">{date}</time><div class="story">{story}</div>'
            pages[path] = _page(section, article["title"], content)
            rows.append(f'<li><a href="{path}">{escape(article["title"])}</a> {date}</li>')
        for number, start in enumerate(range(0, len(rows), _ROWS_A_PAGE), 1):
            content = f"<ul>{''.join(rows[start : start + _ROWS_A_PAGE])}</ul>"
            if start + _ROWS_A_PAGE < len(rows):
                content += f'<a href="/{category}/page{number + 1}">下一页</a>'
            path = f"/{category}/page{number}" if start else f"/{category}/"
            pages[path] = _page(section, f"{section}新闻", content)
    return pages


class _Handler(BaseHTTPRequestHandler):
    server: "_Server"
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        path = urlsplit(self.path).path
        if (page := self.server.page_at(path)) is None:
            self.send_error(404)
            return
        body = page.encode()
        self.send_response(200)
        kind = "plain" if path.endswith(".txt") else "html"
        self.send_header("Content-Type", f"text/{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64
    page_at: Callable[[str], str | None]


@contextmanager
def serve(page_at: Callable[[str], str | None]) -> Iterator[str]:
    """Serve on a free port of loopback, and yield the address."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.page_at = page_at
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
