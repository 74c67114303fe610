"""edit --from: a workbook or a CSV file in which the user has changed topics."""

import openpyxl
import pandas as pd
import pytest
from commands import amscluster, files
from edited_news import entries, ids_in, read, tree


def saved(out):
    return pd.read_csv(out / "assignments.csv", dtype=str).set_index("id", drop=False)


def correct(out, table, fails=False, **form):
    table.to_csv(path := out.with_name("mine.csv"), index=False, **form)
    return amscluster("edit", out, "--from", path, fails=fails)


def moves(out):
    """Each document that the file of edits moves, with its topic."""
    moved = [each for each in entries(out) if "move" in each]
    lists = [[each["move"]] if isinstance(each["move"], str) else each["move"] for each in moved]
    return {id: each["to"].split()[0] for each, ids in zip(moved, lists) for id in ids}  # noqa: B905


@pytest.mark.parametrize(
    "form", [{}, {"sep": ";", "encoding": "gbk"}, {"sep": "\t", "encoding": "utf-16"}]
)
def test_topics_are_changed_by_number_or_name_however_excel_saves_them(out, form):
    table, names = saved(out), tree(out, "topic").name
    a, b, c, d = ids_in(read(out), 0)[:4]
    table.loc[a, "cluster"] = "1"
    table.loc[b, "cluster_name"] = f" {names[2].replace(' ', '')}"
    table.loc[c, ["cluster", "cluster_name"]] = "3", names[3]
    table.loc[d, "cluster_name"] = "4"
    table["id"] = table.id.str.lstrip("0")  # as Excel reads them
    correct(out, table.sample(frac=1, random_state=0), **form)
    assert moves(out) == {a: "1", b: "2", c: "3", d: "4"}
    assert read(out).cluster[[a, b, c, d]].tolist() == [1, 2, 3, 4]
    assert "changes no document" in correct(out, table, **form)


def test_names_that_the_code_page_lacks_rename_nothing(out):
    table, id = saved(out), ids_in(read(out), 0)[0]
    table.loc[id, "cluster"] = "1"
    correct(out, table, encoding="cp1252", errors="replace")
    assert [next(iter(each.items())) for each in entries(out)] == [("move", id)]


def test_a_new_name_renames_a_whole_topic_or_makes_one(out):
    table, before = saved(out), read(out)
    some = ids_in(before, 1)[:4]
    table.loc[ids_in(before, 0), "cluster_name"] = "'=全部"
    table.loc[some, "cluster_name"] = "几篇"
    correct(out, table)
    assert tree(out, "topic").name[[0, 5]].tolist() == ["=全部", "几篇"]
    assert set(read(out).cluster[some]) == {5}
    assert "changes no document" in correct(out, table)


@pytest.mark.parametrize("columns", [None, ["id", "cluster"], ["id", "cluster_name"]])
def test_an_old_file_reverts_no_later_correction(out, columns):
    table, before = saved(out), read(out)
    moved, mine = ids_in(before, 0)[:2]
    subtopic = before.subtopic[ids_in(before, 4)[0]]
    later = "--merge", "1,2", "--rename", "3=后来", "--merge", f"3,s{subtopic}"
    amscluster("edit", out, "--move", f"{moved}=1", *later)
    expected = read(out).cluster.mask(before.id == mine, 1)
    table.loc[mine, ["cluster", "cluster_name"]] = "2", before.cluster_name[ids_in(before, 2)[0]]
    assert "Those corrections stand" in correct(out, table[columns] if columns else table)
    assert read(out).cluster.equals(expected)
    assert tree(out, "topic").name[3] == "后来"

    amscluster("edit", out, "--move", f"{mine}=3")
    correct(out, table[columns] if columns else table)
    assert read(out).cluster[mine] == 3


def test_a_new_file_can_take_a_move_back(out):
    id = ids_in(read(out), 0)[0]
    amscluster("edit", out, "--move", f"{id}=1")
    table = saved(out)
    table.loc[id, ["cluster", "cluster_name"]] = "0", tree(out, "topic").name[0]
    assert "replaces your own placement" in correct(out, table)
    assert read(out).cluster[id] == 0


def test_an_unclear_file_changes_nothing(out, coarse):
    before, id = files(out), ids_in(read(out), 0)[0]
    changes = {
        "is given two topics: 1 and 2": {"cluster": "1", "cluster_name": "2"},
        "there is no topic 9": {"cluster": "9"},
        "no document with the id '1.2E+17'": {"cluster": "1", "id": "1.2E+17", "title": ""},
    }
    for message, cells in changes.items():
        table = saved(out)
        table.loc[id, [*cells]] = [*cells.values()]
        assert message in correct(out, table, fails=True)
    assert "from before a refit" in correct(out, saved(coarse), fails=True)
    assert "It needs the columns" in correct(out, saved(out)[["title", "cluster"]], fails=True)
    assert files(out) == before


@pytest.mark.parametrize(("language", "heading"), [("en", "Topic"), ("zh", "主题")])
def test_a_workbooks_cells_are_changed_and_its_rows_cut(out, tmp_path, language, heading):
    long = "A/B: a name that is far too long for the tab of a sheet"
    amscluster("edit", out, "--rename", f"1={long}", "--rename", "2=二")
    amscluster("export", out, "--out", path := tmp_path / "a.xlsx", "--language", language)
    assert "changes no document" in amscluster("edit", out, "--from", path)
    book, before = openpyxl.load_workbook(path), read(out)
    sheets = {before.cluster[s["A2"].value]: s for s in book if s["A2"].value in before.index}
    at = [cell.value for cell in sheets[0][1]].index(heading) + 1
    typed, cut, copied = (sheets[0].cell(row, 1).value for row in (2, 3, 4))
    sheets[0].cell(2, at, "二")
    sheets[1].append([cell.value for cell in sheets[0][3]])
    sheets[3].append([cell.value for cell in sheets[0][4]])
    sheets[0].delete_rows(3)
    book.copy_worksheet(sheets[2]).title = "my notes"
    sheets[4].title = "四"
    book.save(path)
    amscluster("edit", out, "--from", path)
    assert moves(out) == {typed: "2", cut: "1", copied: "3"}
    assert tree(out, "topic").name[4] == "四"


def test_answers_to_questions_count_even_where_they_move_nothing(out):
    a, b, c = ids_in(read(out), 0)[:3]
    names = tree(out, "topic").name
    answers = {"id": [a, b, c], "topic": [names[0], names[1], ""], "suggested": names[0]}
    correct(out, pd.DataFrame(answers))
    assert {each["review"]: each["to"][0] for each in entries(out)} == {a: "0", b: "1"}
