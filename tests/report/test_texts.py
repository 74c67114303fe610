"""report/ as the commands write and keep it."""

import shutil
import zipfile

from commands import amscluster
from report.news import NEWS, save

from amscluster.report.html import texts
from amscluster.report.html.catalogue import read_catalogue
from amscluster.run.results import overview


def shards(folder):
    """Each one's name and when it was written; the catalogue lists these and no others."""
    found = {file.name: file.stat().st_mtime_ns for file in (folder / "report").glob("*.js")}
    assert {shard["file"] for shard in read_catalogue(folder)["shards"]} == set(found)
    return found


def test_updates_and_edits_keep_earlier_shards_and_a_refit_leaves_none_behind(copy, tmp_path):
    before = shards(copy)
    more = NEWS[:3].assign(id=[*"abc"], url=None, body=NEWS.body[:3] + "续")
    amscluster("update", copy, save(more, tmp_path / "more.csv"))
    amscluster("edit", copy, "--rename", "0=改名")
    after = shards(copy)
    assert before.items() < after.items()
    assert len(after) == len(before) + 1
    amscluster("cluster", copy, "--out", copy, "--n-clusters", 2, "--seed", 1)
    assert not shards(copy).keys() & after.keys()


def test_a_change_to_any_field_renews_the_shards(morning, tmp_path):
    out, changed, before = tmp_path / "out", NEWS[:5].copy(), {}
    for column in ("category", "id", "title", "url", "body"):  # the first only starts the run
        changed.loc[4, column] += "x"
        amscluster("predict", morning, save(changed, tmp_path / "in.csv"), "--out", out)
        assert not before.keys() & shards(out).keys(), column
        before = shards(out)


def test_an_edit_restores_what_was_deleted(copy):
    before = shards(copy)
    (copy / "report" / min(before)).unlink()
    amscluster("edit", copy)
    assert shards(copy).keys() == before.keys()


def test_shards_that_fall_behind_the_limit_are_removed(copy, monkeypatch):
    monkeypatch.setattr(texts, "_SHARD_BYTES", 20_000)
    shutil.rmtree(copy / "report")
    amscluster("edit", copy)
    before = shards(copy)
    monkeypatch.setattr(overview, "REPORTED", 100)
    amscluster("edit", copy)
    assert shards(copy).items() < before.items()
    first = read_catalogue(copy)["shards"][0]
    assert first["first"] <= len(NEWS) - 100 < first["first"] + first["count"]


def test_a_users_own_report_folder_is_refused(morning, tmp_path):
    (tmp_path / "report").mkdir()
    (tmp_path / "report/notes.txt").write_text("mine")
    later = morning.with_name("later.csv")
    printed = amscluster("predict", morning, later, "--out", tmp_path, fails=True)
    assert "report was not written by amscluster" in printed
    assert [file.name for file in tmp_path.rglob("*")] == ["report", "notes.txt"]


def test_the_page_holds_no_full_text_and_nothing_holds_a_password(morning):
    page = (morning / "report.html").read_text("utf-8")
    beside = "".join(file.read_text("utf-8") for file in (morning / "report").iterdir())
    endings = [body[-40:] for body in NEWS.body[10:] if len(body) > 160]
    assert len(endings) > 50
    assert [ending for ending in endings if ending in page] == []
    assert all(ending.replace("\n", "\\n") in beside for ending in endings)
    assert "hunter2" not in page + beside


SECRETS = [
    "https://news.example/a?id=7&access_token=TOKEN1x#api_key=TOKEN2x",
    "https://news.example/b;jsessionid=TOKEN3x?X-Amz-Signature=TOKEN4x&page=2",
]
FOOTER = "本报版权所有，转载请联系新闻热线010-87654321，或发邮件至desk@news.example获得书面许可。"


def test_no_secret_and_no_footer_reaches_what_is_shared(tmp_path):
    given = NEWS[10:210].copy()
    given["url"] = [f"{SECRETS[n % 2]}&n={n}" for n in given.index]
    given["id"] = [f"https://news.example/{n}?token=TOKEN5x" for n in given.index]
    given["mirror"] = f"见 {SECRETS[0]}"
    given["body"] = given.body.where(given.index % 2 == 0, given.body.str[:50] + "。") + FOOTER
    given.loc[10, "body"] = f"原文在{SECRETS[0]}，全文如下。{given.body[10]}"
    given.loc[11, "title"] = SECRETS[1]
    out, workbook = tmp_path / "out", tmp_path / "topics.xlsx"
    amscluster("cluster", save(given, tmp_path / "in.csv"), "--out", out, "--n-clusters", 4)
    amscluster("export", out, "--out", workbook)
    page = "".join((out / name).read_text("utf-8") for name in ("report.html", "overview.json"))
    beside = "".join(file.read_text("utf-8") for file in (out / "report").iterdir())
    with zipfile.ZipFile(workbook) as archive:
        sheets = "".join(archive.read(name).decode() for name in archive.namelist())
    for shared in (page, beside, sheets.replace("&amp;", "&")):
        assert "TOKEN" not in shared
        assert "https://news.example/b?page=2&n=11" in shared.replace("\\u0026", "&")
    assert "本报版权所有，转载请联系…" in page
    assert not [part for part in ("87654321", "desk@", "新闻热线", "书面许可") if part in page]
