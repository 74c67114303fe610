import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import samples
from commands import amscluster

from amscluster import TextClusterer
from amscluster.run.folder import reading
from amscluster.util.errors import InputError

QUAKE = [
    (
        "青岚县发生地震 云溪镇房屋倒塌",
        "青岚县凌晨发生地震，震中位于云溪镇，房屋倒塌，救援队赶赴灾区，余震不断。",
    ),
    (
        "救援队抵达青岚县地震灾区",
        "救援队已抵达云溪镇，在倒塌的房屋中搜救。青岚县地震灾区余震频繁，急需帐篷。",
    ),
    (
        "青岚县地震：云溪镇急需帐篷",
        "地震过后，青岚县云溪镇的灾区居民住进帐篷，救援队提醒防范余震。",
    ),
]
DAYS = ["2020-03-01", "2020-03-02", "2020-03-03"]


@pytest.fixture(scope="module")
def news():
    """Three reports and a reprint, the same reports a year on, and then other news."""
    later = [day.replace("2020", "2021") for day in DAYS]
    rows = [(*r, day) for r, day in zip(QUAKE * 2, DAYS + later, strict=True)]
    rows.insert(3, (*QUAKE[0], DAYS[2]))
    rows += [(each["title"], each["body"], each["date"]) for each in samples.articles(20)]
    return dict(zip(("title", "text", "date"), map(list, zip(*rows, strict=True)), strict=True))


def test_a_run_lists_its_stories_whatever_the_sample_holds(news, tmp_path):
    pq.write_table(pa.table(news), tmp_path / "news.parquet")
    out = tmp_path / "out"
    printed = amscluster("cluster", tmp_path / "news.parquet", "--out", out, "--sample-size", 60)
    assigned = pd.read_parquet(out / "assignments.parquet")
    first, second = assigned.story[[0, 4]]
    assert np.flatnonzero(assigned.story == first).tolist() == [0, 1, 2, 3]
    assert np.flatnonzero(assigned.story == second).tolist() == [4, 5, 6]
    with reading(out) as opened:
        assert opened.run().history.originals[:7].tolist() == [0, 1, 2, 0, 4, 5, 6]

    stories = pd.read_parquet(out / "topics.parquet").query("level == 'story'").set_index("id")
    told = assigned[assigned.story >= 0].groupby("story")
    assert stories["size"].to_dict() == told.size().to_dict()
    parents = told["subtopic"]
    assert all(stories.parent[n] in group[group >= 0].mode().tolist() for n, group in parents)
    story = stories.loc[first]
    assert story["name"] in [title for title, _ in QUAKE]
    assert "地震" in story.keywords
    assert [str(story.first_date), str(story.last_date), story.added] == [DAYS[0], DAYS[2], 0]
    assert f"in {len(stories)} stories" in printed


@pytest.mark.parametrize(
    "spell",
    [list, pd.to_datetime, lambda days: [*map(datetime.date.fromisoformat, days[:-1]), None]],
)
def test_the_estimator_parts_stories_by_their_dates(news, spell):
    fit = TextClusterer(2).fit(news["text"], titles=news["title"], dates=spell(news["date"]))
    first, second = fit.stories_[[0, 4]]
    assert fit.stories_[:7].tolist() == [first] * 4 + [second] * 3
    assert first != second and fit.headlines_[first] in news["title"][:3]


def test_without_dates_the_same_reports_are_one_story(news):
    stories = TextClusterer(2).fit(news["text"], titles=news["title"]).stories_
    assert np.flatnonzero(stories == stories[0]).tolist() == list(range(7))
    with pytest.raises(InputError, match="3 dates for 107 texts"):
        TextClusterer(2).fit(news["text"], dates=DAYS)
