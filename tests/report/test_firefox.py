"""The main path in the system's Firefox."""

import pytest
from report.firefox import ESCAPE, started_firefox
from report.news import NEWS, assignments, holding


@pytest.fixture
def firefox(tmp_path):
    with started_firefox(tmp_path) as started:
        yield started


def test_from_a_topic_through_a_search_to_an_article(firefox, morning):
    table = assignments(morning)
    topic, story = table.cluster[50], table.story[50]
    firefox.do("Navigate", url=(morning / "report.html").as_uri())
    firefox.shows("#tally b", f"{len(NEWS)} documents")
    firefox.on(f"#shares [data-select='topic={topic}']", "Click")
    firefox.on("#query", "SendKeys", text="医")
    firefox.shows("#articles mark", "医")
    firefox.shows("#tally b", f"{(holding('医') & (table.cluster == topic)).sum()} documents")
    firefox.on("#reset", "Click")
    firefox.on(f"#stories [href='#story={story}']", "Click")
    firefox.on("#articles [data-row='50'] > .headline", "Click")
    firefox.do("Refresh")
    firefox.shows("#article .text", "".join(NEWS.body[50].split()))
    firefox.on("#article", "SendKeys", text=ESCAPE)
    firefox.on("#reset", "Click")
    firefox.on("#bars", "Click")  # the middle of 75 days
    firefox.on("#in-zh", "Click")
    firefox.do("Refresh")
    firefox.shows("#tally b", f"{(NEWS.date == '2024-02-07').sum()} 篇文档")
