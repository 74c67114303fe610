"""Answers to review questions, by which every document is filed again."""

import pytest
from commands import amscluster, files
from edited_news import entries, ids_in, read, topic_of

from amscluster.report.correcting import correct, take_back


def by_name(folder, each=3):
    """Answers that give the first few documents of each subject that subject's name."""
    asked = read(folder).groupby("category").head(each)
    return [{"review": id, "name": name} for id, name in asked.category.items()]


def agreement(table):
    return (table.cluster_name == table.category).mean()


def test_a_few_answers_file_the_rest_and_later_documents(coarse, later):
    correct(coarse, by_name(coarse))
    before = read(coarse)
    assert agreement(before) > 0.85
    assert sum("name" in entry for entry in entries(coarse)) == 5  # then it is a topic
    amscluster("update", coarse, later)
    table = read(coarse)
    assert table.cluster[before.index].equals(before.cluster)
    assert agreement(table.drop(before.index)) > 0.85
    amscluster("cluster", coarse, "--out", coarse, "--seed", 1)
    assert agreement(read(coarse)) > 0.85


def test_answers_that_agree_move_nothing(out):
    asked = ids_in(read(out), 0)
    amscluster("edit", out, "--review", f"{','.join(asked[:8])}=0", "--new", f"x={asked[9]}")
    before = read(out)
    amscluster("edit", out, "--review", f"{','.join(ids_in(before, 1)[:5])}=1")
    assert read(out).cluster.equals(before.cluster)


def test_answers_give_the_same_singly_and_can_be_taken_back(coarse):
    first, answers = read(coarse), by_name(coarse, 1)
    correct(coarse, answers)
    together = read(coarse)
    take_back(coarse, len(answers))
    assert read(coarse).cluster.equals(first.cluster)
    for answer in answers:
        correct(coarse, [answer])
    assert read(coarse).cluster_name.equals(together.cluster_name)


def test_a_later_edit_means_the_topics_that_the_answers_made(coarse):
    correct(coarse, by_name(coarse))
    before = read(coarse)
    amscluster("edit", coarse, "--hide", topic := topic_of(before, before.category.iloc[0]))
    assert read(coarse).hidden.equals(before.cluster == topic)


@pytest.mark.parametrize("more", [{}, {"to": 0, "name": "x"}, {"to": "s0"}, {"to": 99}])
def test_an_answer_is_one_topic(out, more):
    before = files(out)
    with pytest.raises(ValueError, match="topic"):
        correct(out, [{"review": read(out).id.iloc[0], **more}])
    assert files(out) == before
