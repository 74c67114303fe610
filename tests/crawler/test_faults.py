"""Sites that misbehave, and crawls that must say so."""

import datetime as dt
import gzip
import ipaddress
import socket
import ssl

import certifi
import pytest
from crawler.local_site import Reply, article, listing, name_of, page, paragraphs, redirect, text_of
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def test_a_faulty_site_ends_by_itself_with_every_good_article(project, new_site, tmp_path):
    site, elsewhere = new_site(), new_site()
    elsewhere.otherwise = article("elsewhere")
    secret = tmp_path / "a" / "secret.html"
    secret.parent.mkdir()
    secret.write_text(article("secret"))
    rare = ["朱镕基与喆堃在会上发言，" + paragraphs("rare")[0], *paragraphs("rare")[1:]]

    def in_gbk(name, declared, lines=None):
        html = article(name, lines, head=f'<meta charset="{declared}">')
        return Reply(html.encode("gbk"), headers={"Content-Type": f"text/html; charset={declared}"})

    def packed(html):
        return Reply(gzip.compress(html.encode()), headers={"Content-Encoding": "gzip"})

    good = {
        "busy": [Reply(status=429, headers={"Retry-After": "0"}), article("busy")],
        "flaky": [Reply(status=500), Reply(status=503), article("flaky")],
        "slow": [Reply(wait=30), article("slow")],
        "cut": [Reply(article("cut")[:300], headers={"Content-Length": 5000}), article("cut")],
        "rare": in_gbk("rare", "gb2312", rare),
        "liar": in_gbk("liar", "utf-8"),
        "packed": packed(article("packed")),
        "plain": article("plain"),
    }
    pictures = "".join(f'<img src="{n}.jpg"><p>图{n}：{text_of(n)[:20]}</p>' for n in range(8))
    bad = {
        "gone": Reply(status=404),
        "soft": page("提示", '<div class="story">抱歉，您访问的页面不存在。</div>'),
        "broken": Reply(status=500),
        "stuck": Reply(wait=30),
        "loop": redirect("/a/loop.html"),
        "home": redirect("/"),
        "away": redirect(f"{elsewhere.url}/a/away.html"),
        "disk": redirect(secret.as_uri()),
        "huge": article("huge") + " " * 300_000,
        "unsized": Reply(article("unsized") + " " * 300_000, headers={"Content-Length": None}),
        "swelling": packed(article("swelling") + " " * 3_000_000),
        "empty": article("empty", []),
        "gallery": page("今日图片", f'<div class="story">{pictures}</div>'),
        "pdf": Reply(b"%PDF-1.4\x00\x01", headers={"Content-Type": "application/pdf"}),
        "private": article("private"),
    }
    site.pages = {f"/a/{name}.html": reply for name, reply in (good | bad).items()}
    odd = [
        "javascript:open('/a/1')",
        secret.as_uri(),
        "http://[bad/a/",
        f"{elsewhere.url}/a/1.html",
    ]
    site.pages |= {
        "/": article("front page"),
        "/robots.txt": "User-agent: *\nDisallow: /a/private",
        "/news/1": [Reply(status=500), listing([*odd, *site.pages, "/a/moved.html"], "/news/2")],
        "/a/moved.html": redirect("/new/moved.html"),
        "/new/moved.html": article("moved"),
    }
    site.otherwise = lambda path: listing(["/a/plain.html"], f"/news/{int(path[6:]) + 1}")
    limits = {"timeout": 1.5, "retries": 2, "max_page_mb": 0.1, "max_retry_after": 0.2}
    output = project.use(
        site.described("news"), per_category=50, min_per_category=9, **limits
    ).run()

    rows, summary = project.extract()
    expected = {name: text_of(name) for name in [*good, "moved"]} | {"rare": "\n".join(rare)}
    assert {name_of(row): row["text"] for row in rows} == expected
    assert summary["news"] == {
        "fetched": 24,
        "kept": 9,
        "dropped_not_found": 2,
        "dropped_http_error": 1,
        "dropped_timeout": 1,
        "dropped_bad_redirect": 3,
        "dropped_offsite": 1,
        "dropped_too_large": 3,
        "dropped_empty": 1,
        "dropped_gallery": 1,
        "dropped_unreadable": 1,
        "dropped_robots": 1,
    }
    assert "news has 9 of 50" in output
    assert not elsewhere.log
    assert (site.requests("broken").total(), site.requests("stuck").total()) == (3, 2)
    assert not site.requests("private")
    assert len(site.requests("/news/")) == 6


def test_endless_pages_of_new_links_stop_at_the_depth_limit(project, site):
    site.otherwise = lambda path: (
        article(path) if "/a/" in path else listing([f"/a{path}"], f"/news/{int(path[6:]) + 1}")
    )
    site.pages["/robots.txt"] = ""
    project.use(site.described("news"), per_category=50, max_listing_pages=7)
    output = project.run(expect=2)
    assert "news has 7 of 50" in output
    assert "crawl.max_listing_pages" in output


def test_a_listing_of_nothing_usable_is_given_up(project, site):
    site.add_section("edu", 400)
    site.pages |= {path: article(path, []) for path in site.pages if "/a/" in path}
    output = project.use(site.described("edu")).run(expect=2)
    assert "check crawl.sites.local.body" in output
    assert 100 <= site.requests("/a/").total() <= 110


def test_a_short_category_fails_with_its_count_and_keeps_the_pages(project, site):
    site.add_section("edu", 8)
    site.add_section("war", 3)
    output = project.use(site.described("edu", "war")).run(expect=2)
    assert "war has 3 of 5" in output
    assert "no further page" in output
    assert "crawl.min_per_category to 3" in output
    assert "edu has" not in output

    project.settings["min_per_category"] = "3"
    project.run()
    assert [row["label"] for row in project.extract()[0]] == ["edu"] * 5 + ["war"] * 3
    assert max(site.requests("/a/").values()) == 1


def test_a_dead_host_fails(project):
    with socket.socket() as reserved:  # bound, so that nothing else takes it, but not listening
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/{{date:%Y%m%d}}"
        project.use({"categories": {"edu": url}, "article_urls": "/a/"}, retries=1)
        output = project.run(expect=2)
    assert "edu has 0 of 5" in output
    assert "cannot be reached" in output


def test_a_site_that_blocks_us_is_soon_left_alone(project, site):
    site.add_section("edu", 300)
    site.pages |= {path: Reply(status=403) for path in site.pages if "/a/" in path}
    assert "blocks us" in project.use(site.described("edu"), per_category=200).run(expect=2)
    assert site.requests("/a/").total() < 40


def test_a_lasting_outage_ends_the_crawl(project, site):
    site.add_section("edu", 300)
    busy = Reply(status=429, headers={"Retry-After": "86400"})
    site.pages |= {path: busy for path in site.pages if "/a/" in path}
    project.use(site.described("edu"), per_category=200, max_retry_after=0.3, retries=10)
    sooner = "import amscluster_crawler.net.middlewares as m; m.MAX_OUTAGE_SECONDS = 1"
    assert "HTTP 429 for 1 s on end" in project.run(expect=2, BEFORE_STEP=sooner)


def test_a_challenge_page_is_no_article_and_is_asked_for_again(project, site):
    site.add_section("edu", 5)
    challenge = article("challenge", ["您的访问过于频繁，请输入验证码。" + text_of("x")[:60]])
    site.pages["/a/edu-2.html"] = [challenge, article("edu-2")]
    assert "blocks us" in project.use(site.described("edu")).run(expect=2)
    project.run()
    assert [row["text"] for row in project.extract()[0]] == [text_of(f"edu-{n}") for n in range(5)]


def test_the_time_limit_ends_a_crawl(project, site):
    site.add_section("edu", 5)
    site.pages["/a/edu-4.html"] = Reply(wait=100)
    project.use(site.described("edu"), max_hours=2 / 3600, timeout=100)
    assert "crawl.max_hours" in project.run(expect=2)


def test_an_exception_in_our_own_code_fails_the_step(project, site):
    site.add_section("edu", 5)
    fault = "import amscluster_crawler.storage.page_store as h; h.examine = lambda *_: 1 / 0"
    project.use(site.described("edu"), min_per_category=1)
    assert "ZeroDivisionError" in project.run(expect=1, BEFORE_STEP=fault)


def test_a_misspelt_selector_is_named_before_any_request(project, site):
    output = project.use(site.described("edu", body="div[class=")).run(expect=2)
    assert "crawl.sites.local.body" in output
    assert not site.log


@pytest.fixture
def certificate(tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "loopback")])
    now, day = dt.datetime.now(dt.UTC), dt.timedelta(1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(address, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, tmp_path / "certificate.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + secret)
    return path


def test_certificates_are_verified(project, new_site, certificate):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    site = new_site(tls)
    site.add_section("edu", 5)
    project.use(site.described("edu"), retries=0)
    assert "certificate cannot be verified" in project.run(expect=2)
    assert not site.log
    project.run(SSL_CERT_FILE=str(certificate))
    assert len(project.extract()[0]) == 5

    # Where OpenSSL has no authorities, certifi's are used, unless the user names others.
    ours = f"import certifi; certifi.where = lambda: {str(certificate)!r}"
    unnamed = dict.fromkeys(["SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE"], "")
    project.run("check", BEFORE_STEP=ours, REQUESTS_CA_BUNDLE="", **unnamed)
    named = {"REQUESTS_CA_BUNDLE": certifi.where(), "BEFORE_STEP": ours} | unnamed
    assert "certificate cannot be verified" in project.run("check", expect=2, **named)
