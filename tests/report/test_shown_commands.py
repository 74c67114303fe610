"""report.html from a file: the commands that it shows do what they say, and it marks the result."""

import os
import shutil
import subprocess

import pytest
from commands import amscluster
from report.news import NEWS, assignments, save
from report.page_actions import expect

ODD_IDS = ["it's $(touch x)", '"; touch x; "', "a,b=1", "-r", "@ids", "3", "`touch x` & %OS% !x"]
WINDOWS = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)"


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder, news = tmp_path_factory.mktemp("odd"), NEWS[10:160:3].reset_index(drop=True)
    news.loc[: len(ODD_IDS) - 1, "id"] = ODD_IDS
    amscluster("cluster", save(news, folder / "a.csv"), "--out", folder / "out", "--n-clusters", 3)
    return folder / "out"


@pytest.fixture
def out(fitted, tmp_path):
    return shutil.copytree(fitted, tmp_path / "晨报 (R&D)")


def tick(page, rows):
    while page.is_visible("#more"):
        page.click("#more")
    for row in rows:
        page.check(f".tick[value='{row}']")


def shown(page, button, name=None, to=None):
    page.click(button)
    if name:
        page.fill("#fields input", name)
    if to is not None:
        page.select_option("#fields select", str(to))
    text = page.inner_text("#answer pre")
    page.click("#cancel")
    return text


def paste(command, folder):
    """A real shell reads the command, in a folder where it must touch nothing."""
    script = f"amscluster() {{ printf '%s\\0' \"$@\"; }}; {command}"
    (place := folder.parent / "shell").mkdir(exist_ok=True)
    printed = subprocess.check_output(["sh", "-c", script], cwd=place).decode()
    assert not any(place.iterdir())
    amscluster(*printed.split("\0")[:-1])
    return assignments(folder)


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
def test_the_commands_work_whatever_the_names_and_ids(out, visit):
    page, name, rows = visit(out, "#topic=0"), 'O\'Neil $HOME; "体育"', [*range(len(ODD_IDS))]
    table = paste(shown(page, "#node-actions [data-action=rename]", name), out)
    assert set(table.cluster_name[table.cluster == 0]) == {name}
    assert shown(page, "[data-action=split]", to=4).endswith(" --split '0=4'")
    assert shown(page, "[data-action=merge]", to=2).endswith(" --merge '2,0'")
    page.click("#reset")
    tick(page, rows[3:] + rows[:3])
    assert set(paste(shown(page, "[data-action=move]", to=1), out).cluster[rows]) == {1}
    page.click("#untick")
    tick(page, [ODD_IDS.index("3")])
    table = paste(shown(page, "[data-action=hideArticles]"), out)
    assert list(table.id[table.hidden]) == ["3"]

    page = visit(out, "#corrected=1")
    expect(page.locator("#articles .edited")).to_have_count(len(rows) - 1)
    page.click("#reset")
    expect(page.locator("#tree a:has(.edited)")).to_have_attribute("data-node", "topic-0")
    assert str(out.parent) not in (out / "report.html").read_text("utf-8")


def test_ticks_by_range_and_by_key(out, visit):
    page = visit(out)
    page.locator(".tick").nth(1).click()
    page.locator(".tick").nth(4).click(modifiers=["Shift"])
    page.locator("#articles .headline").nth(2).press(" ")
    ticked = page.eval_on_selector_all(".tick", "all => all.map((box) => box.checked)")
    assert ticked[:6] == [False, True, False, True, True, False]
    page.click("#tree [data-node=topic-0]")
    expect(page.locator("#ticked b")).to_have_text("3 ticked")


def test_on_windows_what_its_shells_read_differently_is_an_entry_instead(out, visit):
    page = visit(out, "#topic=0", user_agent=WINDOWS)
    command = shown(page, "[data-action=rename]", "R&D 'x'")
    assert command == f'amscluster edit "{out.as_posix()}" --rename "0=R&D \'x\'"'
    for name in ("%OS%", "$x", "“x”", 'a"b', "a\\", "!x!", "`x"):
        assert shown(page, "[data-action=rename]", name).startswith('- {"rename":')
    page.click("#reset")
    tick(page, rows := [*range(len(ODD_IDS))])
    line = shown(page, "[data-action=new]", "一: {to: 2} #x")
    (out / "edits.yaml").write_text(line, "utf-8")
    amscluster("edit", out)
    assert set(assignments(out).cluster_name[rows]) == {"一: {to: 2} #x"}
