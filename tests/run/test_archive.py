"""The archive through the command: nothing is lost or doubled, and anything can be taken back."""

import json
import os
import shutil

import pandas as pd
import pytest
from commands import amscluster, archived, files
from months import broadcast_months, holding, places, sample_months, save

from amscluster import TextClusterer


@pytest.fixture(scope="module", params=["sample", "broadcast"])
def months(request):
    is_real = request.param == "broadcast"
    return broadcast_months(request.getfixturevalue("real_data")) if is_real else sample_months()


@pytest.fixture(scope="module")
def followed(months, tmp_path_factory):
    folder = tmp_path_factory.mktemp("followed")
    first, second = (save(months[n], folder / f"{n}.csv") for n in (0, 1))
    amscluster("cluster", first, "--out", folder / "out", "--n-clusters", 5, "--seed", 2)
    amscluster("update", folder / "out", second)
    return folder


@pytest.fixture
def out(followed, tmp_path):
    """A run of January, updated with February, beside its 0.csv and 1.csv."""
    return shutil.copytree(followed, tmp_path, dirs_exist_ok=True) / "out"


def update(out, rows, *options):
    return amscluster("update", out, save(rows, out.parent / "today.csv"), *options)


def counted(rows):
    return rows.drop(columns="id").assign(序号=range(1, len(rows) + 1))


def results(out):
    return {name: data for name, data in files(out).items() if name.name != "index.json"}


@pytest.mark.parametrize("dropped", [[], ["url"]])
def test_exports_that_count_their_rows_overlap_without_doubling(months, tmp_path, dropped):
    january, february, march = (each.drop(columns=dropped) for each in months)
    out, so_far = tmp_path / "out", pd.concat([january, february, march[:9]])
    amscluster("cluster", save(counted(january), tmp_path / "a.csv"), "--out", out)
    assert f"{len(february)} new, 0 revised, 0 in the run" in update(out, counted(february))
    assert f"9 new, 0 revised, {len(so_far) - 9} in the run" in update(out, counted(so_far))
    assert archived(out, "text").text.tolist() == so_far.text.tolist()
    assert places(out).id.is_unique


def test_a_document_is_known_again_whatever_columns_come_and_go(out, months):
    rows = months[1]
    for again in (
        rows.rename(columns={"id": "文章标识符"}),
        rows.assign(text=rows.text.str.replace("\n", "\r\n") + " "),
        rows.drop(columns="url"),
        rows.drop(columns=["id", "url", "title", "date"]),
        rows.drop(columns="url").assign(id="other-7-" + rows.id),
        rows.assign(url=rows.url.str.replace("https", "http") + "?utm_source=mail"),
    ):
        assert f"0 new, 0 revised, {len(rows)} in the run" in update(out, again)


def test_exports_that_are_dated_by_their_names_overlap_without_doubling(out, months):
    rows = months[2][["title", "text"]]
    amscluster("update", out, save(rows[:6], out.parent / "2024-03-05.csv"))
    printed = amscluster("update", out, save(rows[3:9], out.parent / "2024-03-06.csv"))
    assert "3 new, 0 revised, 3 in the run" in printed
    assert archived(out, "date").date.astype(str).tolist()[-4:-2] == ["2024-03-05", "2024-03-06"]


def test_a_reprint_and_a_repeated_notice_are_other_documents(out, months):
    one, others = months[1][:1], months[2][:3].drop(columns="url")
    assert "1 new" in update(out, one.assign(id="b-1-1", url="https://other.example/1"))
    assert "1 new" in update(out, one.drop(columns=["id", "url"]).assign(date="2024-03-30"))
    assert "4 new" in update(out, pd.concat([one.drop(columns="url").assign(id="b-1-2"), others]))


@pytest.mark.parametrize("kept", [["id"], ["url"], ["id", "url"]])
def test_a_revision_replaces_its_article_until_it_is_undone(out, months, kept):
    old = months[0][3:4]
    amscluster("edit", out, "--move", f"{old.id.item()}=4")
    before, stored = places(out), results(out)
    revised = old[[*kept, "title", "date"]].assign(text="更正：" + old.text.str[4:])
    assert "0 new, 1 revised" in update(out, revised)
    after = places(out).set_index("id")
    assert sorted(after.index) == sorted(before.id)
    assert after.cluster.to_dict() == before.set_index("id").cluster.to_dict()
    assert [path for path in holding(out, revised.text.item()[:12]) if path.parts[0] == "report"]
    amscluster("undo", out)
    assert results(out) == stored


def test_an_old_export_does_not_take_a_revision_back(out, months):
    update(out, months[1][:2].assign(text=months[1].text[:2] + "（已更正）"))
    assert "0 new, 0 revised" in update(out, months[1])


def test_an_id_that_returns_with_an_unrelated_text_is_another_document(out, months):
    other = months[2][5:6].assign(id=months[0].id[0])
    assert f"such as u2-{other.id.item()}" in update(out, other)
    assert "0 new, 0 revised, 1 in the run" in update(out, other)
    assert len(places(out)) == len(months[0]) + len(months[1]) + 1


@pytest.mark.parametrize("dropped", [[], ["id", "url"]])
def test_mistyped_dates_can_be_corrected(out, months, dropped):
    march = months[2].drop(columns=dropped)
    assert "dated in the future" in update(out, march.assign(date="2052" + march.date.str[4:]))
    printed = update(out, march)
    assert f"0 new, {len(march)} revised" in printed
    assert json.loads((out / "overview.json").read_bytes())["rising"]["last"] == march.date.max()
    assert "2052" not in (out / "timeline.csv").read_text("utf-8")


def test_the_order_of_day_and_month_is_remembered_through_a_refit(months, tmp_path):
    def day_first(rows):
        return rows.assign(date=pd.to_datetime(rows.date).dt.strftime("%d/%m/%Y"))

    out, day = tmp_path / "out", months[1][months[1].date == "2024-02-03"]
    amscluster("cluster", save(day_first(months[0]), tmp_path / "a.csv"), "--out", out)
    amscluster("cluster", out, "--out", out)
    update(out, day_first(day))
    assert archived(out, "date").date.astype(str).tolist()[-len(day) :] == day.date.tolist()


def test_an_export_with_no_rows_is_a_quiet_day(out, months):
    before = places(out)
    assert "has no documents" in update(out, months[2][:0])
    assert "added nothing" in amscluster("undo", out)
    assert places(out).equals(before)
    assert "Took back update 1" in amscluster("undo", out)
    assert "no update to take back" in amscluster("undo", out, fails=True)


@pytest.mark.parametrize("options", [[], ["--seed", 9]])
def test_a_refit_remembers_its_settings_and_keeps_every_name(months, tmp_path, options):
    out, names = tmp_path / "out", {f"名{number}" for number in range(12)}
    first = save(pd.concat(months[:2]), tmp_path / "a.csv")
    amscluster("cluster", first, "--out", out, "--n-clusters", 12, "--seed", 4)
    amscluster("edit", out, *(f"--rename={number}=名{number}" for number in range(12)))
    update(out, months[2])
    before = places(out)
    assert "not applied" not in amscluster("cluster", out, "--out", out, *options)
    after, model = places(out), TextClusterer.load(out)
    assert (set(model.names_), model.random_state) == (names, 9 if options else 4)
    assert (after.cluster_name == before.cluster_name).mean() > 0.8


def test_no_refit_or_other_command_takes_documents_from_a_followed_run(out, months, tmp_path):
    before = places(out).id.tolist()
    assert "keeps its documents" in amscluster("cluster", tmp_path / "0.csv", "--out", out)
    assert places(out).id.tolist() == before
    numbers = save(
        pd.DataFrame({"a": [1.5, 9] * 4, "b": [2, 2.5, 7, 8] * 2}), tmp_path / "numbers.csv"
    )
    amscluster("table", numbers, "--out", out)
    amscluster("cluster", out, "--out", out)
    assert (places(out).id.tolist(), places(out).cluster.nunique()) == (before, 5)
    amscluster("undo", out)
    assert places(out).id.tolist() == months[0].id.tolist()


@pytest.mark.parametrize("column", ["label", "我的分类"])
def test_a_refit_learns_from_labels_that_were_typed_after_an_update(out, months, column):
    rows, before = months[0].drop(columns="label", errors="ignore"), places(out).id.tolist()
    for names in (["甲", "乙", "丙"], ["甲", "丁"]):
        typed = save(
            rows.assign(**{column: pd.Series(names * 3, rows.index[: 3 * len(names)])}),
            out.parent / "typed.csv",
        )
        refit = ("cluster", typed, "--out", out, "--learn-from", column, "--n-clusters", 5)
        amscluster(*refit)
        assert {*places(out).cluster_name} & {*"甲乙丙丁"} == {*names}
        assert sorted(places(out).id) == sorted(before)
    assert "0 new, 0 revised" in amscluster(*refit)


def test_another_first_input_keeps_the_earlier_documents_aside(months, tmp_path):
    out = tmp_path / "out"
    for rows in (months[0], pd.concat([months[0][10:], months[1]])):
        printed = amscluster("cluster", save(rows, tmp_path / "a.csv"), "--out", out)
    assert "lacks 10 documents" in printed
    assert places(out).id.tolist() == rows.id.tolist()
    assert "10 new" in amscluster("update", out, out / "archive/earlier/1.parquet")
    amscluster("remove", out, "--ids", months[0].id[0])
    assert not holding(out, months[0].text[0][20:50])


def test_whatever_else_is_lost_or_damaged_is_made_again(out, followed):
    amscluster("edit", out, "--rename", "0=第一")
    before, tree = places(out), pd.read_parquet(out / "topics.parquet")
    results = ["assigned/000000", "assigned/000001", "stories/000000", "headlines/000001"]
    names = [*(f"{name}.parquet" for name in results), "found.json", "run.json", ".amscluster.json"]
    for number, name in enumerate([*names, "archive/index.json"]):
        os.truncate(out / name, 20) if number % 2 else (out / name).unlink()
        amscluster("edit", out)
        assert places(out).equals(before), name
        assert pd.read_parquet(out / "topics.parquet").equals(tree), name


def test_the_archive_alone_is_enough_for_a_refit(out):
    before = places(out)
    for path in (path for path in out.iterdir() if path.name != "archive"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert "cluster DIR --out DIR" in amscluster("edit", out, fails=True)
    amscluster("cluster", out, "--out", out)
    assert (places(out).id.equals(before.id), places(out).cluster.nunique()) == (True, 5)


def test_a_removed_document_is_in_no_file_and_does_not_come_back(out, months, tmp_path):
    one = months[2][7:8].assign(title="一条将被撤回的独家标题")
    follower = one.assign(
        id="b-1-1", url=None, title=None, text=one.text.str[25:], date="2024-03-04"
    )
    one = one.assign(text="只有这一篇才有的开头。" + one.text)
    update(out, one.assign(text=one.text + "只在初版里的一句话"))
    update(out, pd.concat([one, follower, follower.assign(id="b-1-2", text=follower.text + "完")]))
    secrets = one.title.item(), "只有这一篇才有的开头", "只在初版里的一句话"
    before = places(out).set_index("id")
    assert holding(out, secrets[0])
    (tmp_path / "ids.txt").write_text(f"ID\r\n{one.id.item()}\r\n\r\n", "utf-8-sig")
    assert "Removed 1 documents" in amscluster("remove", out, "--ids", f"@{tmp_path}/ids.txt")
    assert not holding(out, *secrets)
    assert places(out).set_index("id").equals(before.drop(one.id))

    for again in (one, one.drop(columns=["id", "url"]), one.assign(text=one.text + "又改")):
        assert "1 had been removed" in update(out, again)
    assert not holding(out, *secrets)
    assert "1 new" in update(out, one, "--restore")
    assert one.id.item() in set(places(out).id)


def test_a_story_that_loses_its_headline_gets_another(out, months):
    def headline():
        stories = pd.read_parquet(out / "topics.parquet").query("level == 'story'")
        return stories.set_index("id").name[story]

    reports = pd.concat([months[2][7:8]] * 3).drop(columns="url")
    reports = reports.assign(
        id=[f"b-1-{n}" for n in range(3)], title=[f"{n}报的独家标题" for n in "甲乙丙"]
    )
    update(out, reports)
    story = places(out).story.iloc[-1]
    gone = reports[reports.title == headline()]
    amscluster("remove", out, "--ids", gone.id.item())
    assert headline() in set(reports.title) - set(gone.title)
    assert not holding(out, gone.title.item())


def test_removing_by_date_keeps_the_others_and_their_topics(out, months):
    before = places(out).set_index("id").drop(columns="story")
    amscluster("remove", out, "--before", "2024/2/10")
    kept = months[1].query("date >= '2024-02-10'").id
    assert places(out).set_index("id").drop(columns="story").equals(before.loc[kept])
    assert not (out / "archive/000000.parquet").exists()
    assert f"{len(months[2])} new" in update(out, pd.concat(months))
    stories = places(out).story.value_counts().drop(-1)
    listed = pd.read_parquet(out / "topics.parquet").query("level == 'story'").set_index("id")
    assert (listed["size"].to_dict(), stories.lt(2).sum()) == (stories.to_dict(), 0)


def test_a_mistaken_removal_changes_nothing(out, months):
    before = files(out)
    for arguments, message in [
        (["--ids", f"{months[0].id[0]},nothing"], "no document with the id 'nothing'"),
        (["--before", "2030-01-01"], "no documents"),
        (["--before", "01/02/2024"], "expected a date"),
        ([], "--ids or --before"),
    ]:
        assert message in amscluster("remove", out, *arguments, fails=True)
    assert files(out) == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_private_files_stay_private(out, months):
    amscluster("edit", out, "--rename", "0=第一")
    for path in (path for path in out.rglob("*") if path.is_file()):
        path.chmod(0o600)
    amscluster("edit", out, "--rename", "1=第二")
    update(out, months[2])
    shown = (path for path in out.rglob("[!.]*") if path.is_file())
    assert {path.stat().st_mode & 0o777 for path in shown} == {0o600}
