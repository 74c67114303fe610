"""Each action of the served page, in both browsers. After each, the files agree with the page."""

import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from report.firefox import eventually, started_firefox
from report.news import NEWS, assignments, holding, save
from report.serving import serving

VERSION = "document.documentElement?.dataset.version"
TREE = """[...document.querySelectorAll("#tree [data-node^=topic]")].map((link) => [
  +link.dataset.node.slice(6), link.children[1].textContent, +link.lastChild.textContent])"""


class InChromium:
    def __init__(self, page):
        self.go, self.click, self.value = page.goto, page.click, page.evaluate
        self.type, self.choose, self.add_file = page.fill, page.select_option, page.set_input_files
        self._page = page

    def press(self, key):
        self._page.keyboard.press(key)

    def download(self, selector, path):
        with self._page.expect_download() as download:
            self.click(selector)
        download.value.save_as(path.with_name(download.value.suggested_filename))


class InFirefox:
    def __init__(self, firefox):
        self._do, self._on = firefox.do, firefox.on

    def go(self, url):
        self._do("Navigate", url=url)

    def click(self, selector):
        script = "document.querySelector(arguments[0])?.scrollIntoView({block: 'center'})"
        if "tick" in selector or "node-actions" in selector:  # or a bar at the edge may cover it
            self._do("ExecuteScript", script=script, args=[selector])
        self._on(selector, "Click")

    def value(self, expression):
        return self._do("ExecuteScript", script=f"return {expression}", args=[])

    def type(self, selector, text):
        self._on(selector, "Clear")
        self._on(selector, "SendKeys", text=text)

    def choose(self, selector, value):
        self._on(f"{selector} [value='{value}']", "Click")

    def add_file(self, selector, path):
        self._on(selector, "SendKeys", text=str(path))

    def press(self, key):
        self._on(":focus", "SendKeys", text={"Enter": "\ue007", "Escape": "\ue00c"}.get(key, key))

    def download(self, selector, path):
        self.click(selector)
        eventually(lambda: path.exists() and zipfile.is_zipfile(path))


class User:
    """A user at the page. `browser` is one of the two classes above."""

    def __init__(self, browser, server):
        self.browser, self.server = browser, server
        browser.go(server.address)
        self.version = self.until(VERSION)

    def until(self, expression):
        def value():
            try:
                return self.browser.value(expression)
            except Exception as error:
                if not any(word in str(error) for word in ("navigat", "unloaded", "discarded")):
                    raise

        return eventually(value)

    def text(self, selector):
        return self.browser.value(f"document.querySelector('{selector}').innerText")

    def show(self, address):
        self.browser.value(f"location.hash = '{address}'")
        self.until("document.querySelector('#explore').ariaBusy === 'false'")

    def listed(self):
        return self.browser.value(
            "[...document.querySelectorAll('#articles > li')].map((li) => +li.dataset.row)"
        )

    def tick(self, rows):
        for row in rows:
            self.browser.click(f".tick[value='{row}']")

    def act(self, button, name=None, to=None):
        self.browser.click(button)
        if name:
            self.browser.type("#fields input", name)
        if to is not None:
            self.browser.choose("#fields select", str(to))
        self.browser.click("#apply")
        return self.reloaded()

    def undo(self):
        self.browser.click("#outcome [data-action=undo]")
        return self.reloaded()

    def reloaded(self):
        """The assignments, once the page has them, and shows the same names and sizes."""
        self.version = self.until(f"{VERSION} !== '{self.version}' && {VERSION}")
        table = assignments(self.server.folder)
        if not self.browser.value("/q=|moved=/.test(location.hash)"):
            sizes = table[table.cluster >= 0].groupby(["cluster", "cluster_name"]).size()
            shown = {(id, name): size for id, name, size in self.browser.value(TREE) if id >= 0}
            assert shown == sizes.to_dict()
        return table


@pytest.fixture(params=["chromium", "firefox"])
def user(request, copy, tmp_path):
    with serving(copy) as server:
        if request.param == "firefox":
            with started_firefox(tmp_path) as firefox:
                firefox.do("SetWindowRect", width=1280, height=800)
                yield User(InFirefox(firefox), server)
        else:
            page, trouble = request.getfixturevalue("browser").new_page(locale="en-GB"), []
            page.on("pageerror", lambda error: trouble.append(error))
            page.on("console", lambda said: "409" in said.text or trouble.append(said.text))
            yield User(InChromium(page), server)
            page.context.close()
            assert trouble == []


def test_every_action(user, tmp_path):
    first = assignments(user.server.folder)
    for check in (
        topics_are_corrected,
        articles_are_moved,
        the_days_work_needs_no_typing,
        questions_are_answered,
        an_outdated_page_says_so,
    ):
        check(user, first, tmp_path)


def topics_are_corrected(user, first, _):
    user.show("topic=0")
    table = user.act("#node-actions [data-action=rename]", name="<b>体育</b> & 'x'")
    assert set(table.cluster_name[first.cluster == 0]) == {"<b>体育</b> & 'x'"}
    assert user.text("#heading") == "<b>体育</b> & 'x'✎"
    assert "Nothing else moved" in user.text("#outcome")

    user.show("topic=1")
    table = user.act("#node-actions [data-action=merge]", to=0)
    assert table.cluster.equals(first.cluster.replace(1, 0))
    assert f"{(first.cluster == 1).sum()} documents changed topic" in user.text("#outcome")
    assert user.text("#heading").startswith("<b>体育")
    user.browser.click("#outcome a")
    user.until("document.querySelector('#moved').checked")
    assert user.text("#tally b") == f"{(first.cluster == 1).sum()} documents"
    assert set(first.cluster[user.listed()]) == {1}

    user.show("topic=0")
    table = user.act("#node-actions [data-action=split]", to=2)
    assert table.cluster[first.cluster.isin([0, 1])].nunique() == 2
    assert user.undo().cluster.equals(first.cluster.replace(1, 0))

    user.show("topic=2")
    table = user.act("#node-actions [data-action=hide]")
    assert table.hidden.equals(first.cluster == 2)
    assert not user.undo().cluster.eq(-1)[first.cluster == 2].any()

    user.show(f"story={first.story[50]}")
    user.act("#node-actions [data-action=rename]", name="一件事")
    assert user.text("#heading") == "一件事✎"
    assert [next(iter(entry)) for entry in user.server.entries()] == [
        "rename",
        "merge",
        "rename",
    ]


def articles_are_moved(user, first, _):
    user.show("topic=0")
    user.browser.click("#more")
    user.until("document.querySelectorAll('#articles > li').length === 40")
    rows = user.listed()
    user.tick(rows[30:32])
    where = f"document.querySelector('[data-row=\"{rows[29]}\"]').getBoundingClientRect().top"
    top = user.browser.value(where)
    table = user.act("#ticked [data-action=move]", to=3)
    assert set(table.cluster[rows[30:32]]) == {3}
    assert user.listed()[:38] == rows[:30] + rows[32:]  # the page has kept its place
    assert user.browser.value(where) == pytest.approx(top, abs=3)
    user.show("corrected=1")
    assert sorted(user.listed()) == sorted(rows[30:32])

    user.show(f"topic=0&doc={rows[0]}")
    assert user.act("#move-article", to=2).cluster[rows[0]] == 2
    user.until("document.querySelector('#article').innerText.includes('placed by hand')")

    user.show("topic=2")
    user.tick(hidden := user.listed()[2:3])
    table = user.act("#ticked [data-action=hideArticles]")
    assert table.hidden[hidden].all()

    user.show("q=NBA")
    rows = user.listed()
    assert set(rows) == set(table.index[holding("nba") & ~table.hidden])
    user.browser.click("#tick-all")
    table = user.act("#ticked [data-action=new]", name="篮球")
    assert set(table.cluster_name[rows]) == {"篮球"}
    user.act("#node-actions [data-action=watch]", name="美职篮")
    assert user.server.entries()[-1] == {"watch": "美职篮", "for": "NBA"}


def the_days_work_needs_no_typing(user, first, folder):
    user.show("")
    today = NEWS.loc[[20, 60]].assign(id=["甲", "乙"], url=None, date="2024-03-16")
    today = today.assign(
        title=["今日头条", "今日二条"], body=today.body.str[50:] + "NBA 有新消息。"
    )
    user.browser.add_file("#files", save(today, folder / "今天.csv"))
    table = user.reloaded()
    assert list(table.id[len(first) :]) == ["甲", "乙"]
    assert "2 new" in user.text("#outcome")

    user.browser.click("#in-zh")
    user.browser.download("[data-download^=brief]", path := folder / "brief-2024-03-16.docx")
    brief = zipfile.ZipFile(path).read("word/document.xml").decode()
    assert "今日头条" in brief
    assert "美职篮" in brief
    user.browser.download("[data-download^=work]", path := folder / "workbook-2024-03-16.xlsx")
    assert {"概览", "篮球"} <= set(openpyxl.load_workbook(path).sheetnames)
    user.browser.click("#in-en")


def questions_are_answered(user, first, _):
    def answer(key):
        asked = "document.querySelector('#question').dataset.row"
        row = user.until(asked)
        suggested = user.browser.value("document.querySelector('#choices .main').dataset.topic")
        user.browser.press(key)
        return int(row), int(suggested)

    count = len(user.server.entries())
    user.browser.click("#start-review")
    accepted = dict(answer("Enter") for _ in range(10))
    skipped, _ = answer("s")
    undone, _ = answer("0")
    answer("u")
    assert answer("1")[0] == undone  # the second topic is 2, since 1 is merged
    named, _ = answer("n")
    user.browser.type("#fields input", "其他")
    user.browser.click("#apply")
    user.until("document.querySelector('#review').ariaBusy === 'false'")
    assert user.text("#answered") == "12 answered"
    assert re.fullmatch(r"Estimated accuracy \d+%", user.text("#accuracy"))
    user.browser.click("#end-review")
    table = user.reloaded()
    assert table.cluster[[*accepted, undone]].to_dict() == accepted | {undone: 2}
    assert table.cluster_name[named] == "其他"
    answered = [entry["review"] for entry in user.server.entries()[count:]]
    assert answered == list(table.id[[*accepted, undone, named]])
    assert skipped not in accepted


def an_outdated_page_says_so(user, first, _):
    user.show("topic=3")
    user.server.edit(user.server.tab(), {"merge": ["3", "0"]})
    before = assignments(user.server.folder)
    user.browser.click("#node-actions [data-action=hide]")
    user.browser.click("#apply")
    user.until("document.querySelector('#answer').innerText.includes('nothing was done')")
    user.browser.click("#answer button")
    pd.testing.assert_frame_equal(user.reloaded(), before)
