"""Which topics the user has changed in a saved table.

The file may be older than some corrections, so a row that differs from the run is not always a
change. But the user leaves the subtopic's cell alone, and that tells which topic the row had when
it was saved. A row is changed if its topic's number, its topic's name or its sheet says otherwise.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from copy import deepcopy
from functools import cached_property
from typing import cast

import numpy as np

from amscluster.run.edits.derived import derived_changes
from amscluster.run.edits.edit import Entry
from amscluster.run.edits.editor import Editor
from amscluster.run.edits.places import places_after
from amscluster.run.edits.saved_table import SavedRow
from amscluster.run.edits.targets import OUT_OF_SIGHT, TARGET, Level, Node, Target
from amscluster.run.suggested_names import read_suggestions
from amscluster.topics.summary import NO_CLUSTER, Topic
from amscluster.util.errors import InputError
from amscluster.util.language import worded

_NO_TOPIC: Node = ("topic", NO_CLUSTER)
_SHEET_ENDING = re.compile(r"(?: \(topic (\d+)\)|（主题 (\d+)）)?(?: \(\d+\))?$")
_UNNAMED_SHEET = re.compile(r"(?i)(sheet|工作表)\s*\d*|No topic|无主题")

Wish = Node | str  # a topic or a subtopic, or a name that none has


def changes_in(rows: list[SavedRow], editor: Editor) -> tuple[list[Entry], list[str]]:
    """The entries that make the file's changes, and remarks on the rows that are out of date."""
    run = _Documents(editor)
    found = [run.row_of(row) for row in rows]
    tree = _SavedTree(editor, rows)
    _check_fit(rows, found, tree, run)
    sheets = _sheet_topics(rows, tree)
    wishes: dict[int, Wish] = {}
    kept: dict[int, Node] = {}  # the rows that are as they were saved, with the topic of then
    for saved, row in zip(rows, found, strict=True):
        had = tree.parents(saved)
        said = tree.topics_in(saved, had) | (
            {sheets[saved.sheet]} if saved.sheet in sheets else set()
        )
        if row is not None and not had and not saved.is_answer:
            had = run.past_topics(row) & said
            if len(said) > 1 and run.topic(row) in had:
                had = {run.topic(row)}
        if not (changed := said - had - {_NO_TOPIC}):
            for node in said & had if row is not None else ():
                kept[cast(int, row)] = cast(Node, node)
        elif row is None:
            raise InputError(
                f"there is no document with the id {saved.id[:100]!r}. If Excel has changed the "
                "ids, correct the workbook of `amscluster export` instead, which keeps them."
            )
        elif len(changed := changed | {wishes.get(row, min(changed, key=str))}) > 1:
            both = " and ".join(sorted(f"{_shown(each)}" for each in changed))
            raise InputError(f"the document {saved.id[:100]!r} is given two topics: {both}.")
        else:
            (wishes[row],) = changed
    kept = {row: node for row, node in kept.items() if row not in wishes}
    return _entries(wishes, kept, rows[0].is_answer, run, editor)


def _entries(
    wishes: dict[int, Wish],
    kept: dict[int, Node],
    are_answers: bool,
    run: "_Documents",
    editor: Editor,
) -> tuple[list[Entry], list[str]]:
    stale = [row for row, node in kept.items() if not run.is_in(row, editor.heir(node))]
    undone = {(row, editor.heir(node)) for row, node in editor.undone_moves}
    groups: dict[Wish, list[int]] = defaultdict(list)
    for row, wish in sorted(wishes.items()):
        wish = wish if isinstance(wish, str) else editor.heir(wish)
        is_news = are_answers and row not in editor.moves
        if is_news or isinstance(wish, str) or not run.is_in(row, wish):
            # This file has been read before, and the user has thought better of it since.
            (stale if (row, wish) in undone else groups[wish]).append(row)
    entries: list[Entry] = []
    still_named = {run.topic(row) for row in kept}
    for wish, rows in groups.items():
        if isinstance(wish, str):
            ((topic, count),) = Counter(map(run.topic, rows)).most_common(1)
            if topic in editor.topics and topic not in still_named and 2 * count > run.size(topic):
                still_named.add(topic)
                entries.append({"rename": Target(topic), "to": wish})
                wish, rows[:] = topic, [row for row in rows if run.topic(row) != topic]
        if not (ids := [run.ids[row] for row in rows]):
            continue
        if isinstance(wish, str):
            made = {"review": ids, "name": wish} if are_answers else {"new": wish, "documents": ids}
            entries.append(made)
        elif wish == OUT_OF_SIGHT:
            entries.append({"hide": [f"#{id}" for id in ids]})
        elif are_answers and wish[0] == "topic":
            entries.append({"review": ids, "to": Target(wish)})
        else:
            entries.append({"move": ids, "to": Target(wish), "learn": True})
    remarks = (
        [] if entries else [worded("it changes no document's topic.", "它没有改变任何文档的主题。")]
    )
    if stale:
        remarks.append(
            worded(
                f"it is older than corrections that moved {_some(stale, run)}. "
                "Those corrections stand.",
                f"它早于另一些更正，那些更正仍然有效，涉及{_some(stale, run)}。",
            )
        )
    if again := [row for rows in groups.values() for row in rows if row in editor.moves]:
        remarks.append(
            worded(
                f"it replaces your own placement of {_some(again, run)}.",
                f"它取代了您先前的手工归类，涉及{_some(again, run)}。",
            )
        )
    return entries, remarks


def _check_fit(
    rows: list[SavedRow], found: list[int | None], tree: "_SavedTree", run: "_Documents"
) -> None:
    """Refuse a file of another run, in which the same numbers mean other topics."""
    agreements = [
        row is not None and bool(tree.subtopics(saved) & run.past_subtopics(row))
        for saved, row in zip(rows, found, strict=True)
        if row is not None and (saved.subtopic.strip() not in ("", "-1") or saved.subtopic_name)
    ]
    if 2 * sum(agreements) < len(agreements):
        raise InputError(
            "most of its subtopics are not this run's, so it comes from another run or from before "
            "a refit. Export the run again, and make the changes in the new file."
        )


def _sheet_topics(rows: list[SavedRow], tree: "_SavedTree") -> dict[str, Wish]:
    """The topic that each sheet stands for, in a workbook that has a sheet for each."""
    names = {row.sheet for row in rows if row.sheet}
    topics: dict[str, Wish] = {name: node for name in names if (node := tree.of_sheet(name))}
    if not topics or len(names) == 1:
        return {}
    listed = {row.id for row in rows if row.sheet in topics}
    copies = {row.sheet for row in rows if row.id in listed}  # a sheet of notes, perhaps
    return topics | {name: name for name in names - copies if not _UNNAMED_SHEET.fullmatch(name)}


class _SavedTree:
    """The topics as they were when the file was saved: the state of the tree that suits it best."""

    def __init__(self, editor: Editor, rows: list[SavedRow]) -> None:
        self._former = defaultdict(list, deepcopy(editor.memory.former_names))
        for each in read_suggestions(editor.run.archive):
            self._former[str(Target((each.level, each.id)))].append(each.name)
        self._trees = [editor.topics, *reversed(editor.trees)]  # of equals, the latest counts
        self._ever = {node for tree in self._trees for node in tree}
        self._ever_named = self._by_name(*self._trees)
        kinds = Counter(row._replace(id="", title="") for row in rows)

        def agreement(tree: dict[Node, Topic]) -> int:
            self._use(tree)
            total = 0
            for row, count in kinds.items():
                had = self.parents(row)
                total += count * sum(
                    bool(had & self._named_then.get(("topic", _plain(cell)), set()))
                    + (("topic", _number(cell)) in had)
                    for cell in (row.cluster, row.cluster_name, row.sheet)
                )
            return total

        self._use(max(self._trees, key=agreement))

    def subtopics(self, row: SavedRow) -> set[Node]:
        """Those that the row's cells may mean."""
        named = self._named("subtopic", row.subtopic_name)
        if (number := _number(row.subtopic)) is None:
            return named
        numbered: set[Node] = {("subtopic", number)}
        return numbered & named if _is_legible(row.subtopic_name) else numbered

    def parents(self, row: SavedRow) -> set[Wish]:
        """The topics that the row may have had when it was saved. None if that is unknown."""
        known = (self._tree[node] for node in self.subtopics(row) if node in self._tree)
        return {("topic", topic.parent or 0) for topic in known}

    def topics_in(self, row: SavedRow, had: set[Wish]) -> set[Wish]:
        """What the row's cells for the topic's number and name say."""
        said: set[Wish] = set()
        for cell, is_name in ((row.cluster, False), (row.cluster_name, True)):
            named = self._named("topic", cell) or self._named("subtopic", cell)
            if (node := _node(cell)) and not (is_name and named):
                if node not in self._ever and node != _NO_TOPIC:
                    raise InputError(
                        f"the document {row.id[:100]!r}: there is no {node[0]} {node[1]}."
                    )
                said.add(node)
            elif len(named := (named & had) or named) > 1 and not named <= had:
                numbers = " and ".join(sorted(map(_shown, named)))
                raise InputError(f"{cell[:40]!r} is the name of {numbers}. Give a number instead.")
            elif named or _is_legible(cell):
                said.add(min(named) if named else " ".join(_undefused(cell).split()))
        return said

    def of_sheet(self, name: str) -> Node | None:
        """A sheet's name lacks some punctuation, and may be cut short or numbered."""
        ending = _SHEET_ENDING.search(name)
        if ending and (id := ending[1] or ending[2]):
            return "topic", int(id)
        for stem in (name, _SHEET_ENDING.sub("", name)):
            letters = _letters(stem)
            for names in (self._named_then, self._ever_named):
                nodes = {
                    node
                    for (level, each), nodes in names.items()
                    for node in nodes
                    if level == "topic"
                    and (_letters(each)[: len(letters) if stem.endswith("…") else None] == letters)
                }
                if nodes:
                    return min(nodes)  # a second topic of that name has its number on its sheet
        return None

    def _use(self, tree: dict[Node, Topic]) -> None:
        self._tree, self._named_then = tree, self._by_name(tree)

    def _by_name(self, *trees: dict[Node, Topic]) -> dict[tuple[Level, str], set[Node]]:
        nodes = defaultdict(set)
        for node, name in {(node, topic.name) for tree in trees for node, topic in tree.items()}:
            for each in (name, *self._former.get(str(Target(node)), ())):
                nodes[node[0], _plain(each)].add(node)
        return dict(nodes)

    def _named(self, level: Level, cell: str) -> set[Node]:
        key = level, _plain(cell)
        return self._named_then.get(key) or self._ever_named.get(key, set())


class _Documents:
    """The run's documents: where they are now, and where they have been."""

    def __init__(self, editor: Editor) -> None:
        self._editor, self.ids = editor, [*editor.documents.row_of]
        states = [editor.places(), places_after(editor.run, editor.found_steps, {}, [])]
        if taught := derived_changes(editor).steps:
            states.insert(0, editor.places(taught))
        self._topics = [each["cluster"] for each in states]
        self._subtopics = [each["subtopic"] for each in states]

    def row_of(self, saved: SavedRow) -> int | None:
        """Excel takes an id for a number or a date if it can. Then the title may still tell."""
        finder, number = self._editor.documents, _number(saved.id)
        if id := finder.id_of(saved.id) or finder.id_of(_undefused(saved.id)):
            return finder.row_of[id]
        rows = self._by_number.get(number) or self._by_title.get(_plain(saved.title), [])
        return rows[0] if len(rows) == 1 else None

    def topic(self, row: int) -> Node:
        return "topic", int(self._topics[0][row])

    def size(self, topic: Node) -> int:
        return int(np.count_nonzero(self._topics[0] == topic[1]))

    def is_in(self, row: int, node: Node) -> bool:
        if node == _NO_TOPIC:
            return self._topics[0][row] < 0
        return (self._topics if node[0] == "topic" else self._subtopics)[0][row] == node[1]

    def past_topics(self, row: int) -> set[Wish]:
        return {("topic", max(int(each[row]), NO_CLUSTER)) for each in self._topics}

    def past_subtopics(self, row: int) -> set[Node]:
        return {("subtopic", int(each[row])) for each in self._subtopics}

    @cached_property
    def _by_number(self) -> dict[int | None, list[int]]:
        rows: dict[int | None, list[int]] = defaultdict(list)
        for row, id in enumerate(self.ids):
            if (number := _number(id)) is not None:
                rows[number].append(row)
        return rows

    @cached_property
    def _by_title(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, title in enumerate(
            self._editor.run.columns("documents", ["title"])[0].to_pylist()
        ):
            if title and title.strip():
                rows[_plain(title)].append(row)
        return rows


def _some(rows: list[int], run: _Documents) -> str:
    id = repr(run.ids[min(rows)][:100])
    if len(rows) == 1:
        return worded(f"the document {id}", f"文档 {id}")
    return worded(f"{len(rows):,} documents, such as {id}", f" {id} 等 {len(rows):,} 篇文档")


def _shown(wish: Wish) -> str:
    return repr(wish[:40]) if isinstance(wish, str) else str(Target(wish))


def _undefused(cell: str) -> str:
    """Without the apostrophe that our CSV files put before what Excel would run."""
    return re.sub(r"^'(?=\s*[=+\-@＝＋－＠])", "", cell)


def _plain(cell: str) -> str:
    """A name without the differences of case, width and spacing that typing brings."""
    return "".join(unicodedata.normalize("NFKC", _undefused(cell)).casefold().split())


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", _plain(name)) or _plain(name)


def _is_legible(cell: str) -> bool:
    """Excel writes a question mark for each character that its code page lacks."""
    return bool(cell.strip()) and "??" not in cell and "\ufffd" not in cell


def _number(cell: str) -> int | None:
    match = re.fullmatch(r"\s*(-?\d{1,18})(?:[.,]0*)?\s*", cell)
    return int(match[1]) if match else None


def _node(cell: str) -> Node | None:
    if (number := _number(cell)) is not None:
        return "topic", number
    return Target.read(cell).node if TARGET.fullmatch(cell) else None
