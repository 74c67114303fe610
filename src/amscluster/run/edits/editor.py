"""A run's topics while edits are applied to them, one after the other."""

from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import xxhash

from amscluster.run.edits.documents import DocumentFinder
from amscluster.run.edits.edit import Edit
from amscluster.run.edits.memory import EditMemory, target_key
from amscluster.run.edits.places import merged_stories, places_after
from amscluster.run.edits.refit import renumbered
from amscluster.run.edits.targets import LEVELS, OUT_OF_SIGHT, Level, Node, Target
from amscluster.run.store import Run
from amscluster.text.options import TextOptions
from amscluster.topics.changes import Places, Renumbering, Step, TopicChanges
from amscluster.topics.summary import HIDDEN, Topic
from amscluster.util.errors import InputError
from amscluster.util.language import worded

_TREES = 500  # earlier states that are kept, to tell how old an exported file is

Teaching = Literal["move", "junk", "story"]  # moved documents, hidden ones, or a hidden story's
Lesson = tuple[int, Teaching]  # placements that are learnt from together, by the updates before


class Editor:
    """What an edit works on. It finds the edit's topics and documents, and keeps its changes.

    `is_strict` says that the user has seen this run, so that an edit which names something
    that the run lacks is a mistake. In a new run, a copied edit waits instead.
    """

    def __init__(
        self,
        run: Run,
        words: TextOptions,
        seed: int,
        edits: Sequence[Edit],
        memory: EditMemory,
        is_strict: bool,
    ) -> None:
        self.run, self.words, self.seed, self.memory = run, words, seed, memory
        self.is_strict, self.documents = is_strict, DocumentFinder(run, seed, memory)
        for edit in edits:  # first, since the numbers of found topics pass over these
            self._reserve(edit, edit.new_ids or ())
        self._shown = renumbered(run.found, memory)
        # Every topic as the fit, an update or an edit first made it; and those of today.
        self.found: dict[Node, Topic] = {
            (topic.level, topic.id): topic for topic in self._shown.topics
        }
        self.topics, self.story_names = dict(self.found), dict[int, str]()
        self.found_steps, self.steps = self._shown.steps, list(self._shown.steps)
        self.heirs: dict[Node, Node] = {}  # what each merged or hidden node went into
        self.examples: dict[int, Lesson] = {}  # the placements that others may follow, by row
        self.lesson_edits: dict[Lesson, list[Any]] = {}  # all that each lesson depends on
        self.answered: dict[int, bool] = {}  # each reviewed row, and whether its answer is new
        self.new_answers: list[Any] = []  # the edits that gave them, since the last refiling
        self.reshaped_by: list[str] = []  # the keys of the edits that have added steps
        self.latest_use = 0  # the last update whose documents an edit learns from
        self.trees: deque[dict[Node, Topic]] = deque(maxlen=_TREES)  # `topics` before each change
        self.moves: dict[int, Node] = {}  # the user's own placements, by row
        self.undone_moves: list[tuple[int, Node]] = []  # placements that later ones replaced
        self.applied: list[Edit] = []
        self.notes: list[str] = []  # on edits that no longer apply as they are written
        self.remarks: list[str] = []  # on what an edit did when it was first applied

    @property
    def updates(self) -> int:
        """How many updates the run has had."""
        return self.run.last

    def run_after(self, updates: int | None) -> Run:
        """The run as it was then. Edits learn from it, so later documents move no earlier ones."""
        if updates is None:
            return self.run
        return self.run.until(updates)

    def apply(self, edit: Edit) -> None:
        count = len(self.steps)
        edit.apply(self)
        self.reshaped_by += [edit.key] * (len(self.steps) > count)
        self.applied.append(edit)
        if not self.topics:
            raise InputError(f"{edit.place}: this would hide every topic.")

    def run_with(self, rows: Sequence[int], updates: int | None) -> tuple[Run, list[int]]:
        """As `run_after`, with these rows' places in it; or today's run, if that one lacks any."""
        then, keys = self.run_after(updates), self.run.keys[[*rows]]
        if np.isin(keys, then.keys).all():
            return then, then.keys.searchsorted(keys).tolist()
        return self.run, [*rows]

    def rows_until(self, updates: int | None) -> np.ndarray:
        """The rows of the documents that the run had after that many updates."""
        last = self.updates if updates is None else updates
        rows = np.flatnonzero(self.run.updates <= last)
        return rows if len(rows) else np.arange(len(self.run))  # they may all have been removed

    def learns_from(self, updates: int | None) -> None:
        self.latest_use = max(self.latest_use, min(updates or 0, self.updates))

    def places(self, further: Sequence[Step] = ()) -> Places:
        """Where the edits so far, and any `further` steps, put every document."""
        moves = {row: self.heir(node) for row, node in self.moves.items()}
        return places_after(self.run, [*self.steps, *further], moves, self.topics.values())

    def described(
        self,
        topic: Topic,
        rows: np.ndarray,
        members: np.ndarray,
        taken: Collection[str] = (),
        parent: np.ndarray | None = None,
    ) -> Topic:
        """The topic with a name and keywords for its `members` among these rows."""
        from amscluster.topics.learner.names import described  # most edits need no segmenter

        def openings(rows: np.ndarray) -> pa.Table:
            return self.run.take("assigned", rows, ["title", "opening"])

        return described(topic, openings, rows, members, self.words, taken, parent)

    def found_name(self, node: Node) -> str | None:
        """The name that a node had before any edit, or None if there is no such node."""
        if node[0] == "story":
            return self._headlines.get(node[1])
        return self.found[node].name if node in self.found else None

    def named(self, edit: Edit, target: Target) -> Target:
        """The target with its found name. It is a mistake unless it is one of today's topics."""
        level, id = target.node
        if (name := self.found_name(target.node)) is None:
            ids = (
                self._headlines if level == "story" else [n for at, n in self.found if at == level]
            )
            hint = f" The last is {Target((level, max(ids)))}." if ids else ""
            raise InputError(f"{edit.place}: there is no {level} {id}.{hint}")
        if target.name not in (None, name):
            raise InputError(
                f"{edit.place}: {level} {id} was found as {name!r}, not {target.name!r}. "
                f"To mean it all the same, leave out the brackets."
            )
        if self.heir(target.node) == OUT_OF_SIGHT:
            raise InputError(f"{edit.place}: {level} {id} is hidden.")
        if target.node in self.heirs:
            heir = self.heir(target.node)[1]
            raise InputError(f"{edit.place}: {target} is merged into {level} {heir}.")
        return Target(target.node, name)

    def nodes(self, edit: Edit) -> list[Node]:
        """What the edit's targets are today. If any is unclear, there are none, and a note."""
        nodes = []
        for target in edit.targets:
            if (node := self._meant(edit, target)) is None:
                reason = worded(
                    f"{target} has no clear match among today's topics",
                    f"现有主题中没有与 {target} 明确对应的",
                )
                self.pass_over(edit, reason)
                return []
            if self.heir(node) == OUT_OF_SIGHT:
                self.pass_over(edit, worded(f"{target} is hidden", f"{target} 已隐藏"))
                return []
            if node != target.node:
                change = worded(f"is now {Target(node)}.", f"现在是 {Target(node)}。")
                self.notes.append(f"{edit.place}: {target} {change}")
            nodes.append(self.heir(node))
        return nodes

    def rows(self, edit: Edit) -> list[int]:
        """The rows of the edit's documents. A note tells of any that the run lacks."""
        rows = self.documents.rows(edit, self.is_strict)
        missing = [id for id, row in rows.items() if row is None]
        if missing and len(rows) == 1:
            id = repr(missing[0])
            reason = worded(f"the document {id} is not in this run", f"本次结果中没有文档 {id}")
            self.pass_over(edit, reason)
        elif missing:
            self.notes.append(
                worded(
                    f"{edit.place}: this run lacks {len(missing):,} of its {len(rows):,} "
                    f"documents, such as {missing[0]!r}.",
                    f"{edit.place}: 它的 {len(rows):,} 篇文档中有 {len(missing):,} 篇"
                    f"不在本次结果中，例如 {missing[0]!r}。",
                )
            )
        return [row for row in rows.values() if row is not None]

    def story_rows(self, story: int, updates: int | None) -> list[int]:
        """The rows of a story's documents, among those that the run had after that many updates."""
        rows = self.rows_until(updates)
        heirs = {node: self.heir(node) for node in self.heirs}
        return rows[merged_stories(self.run.stories, heirs)[rows] == story].tolist()

    def heir(self, node: Node) -> Node:
        """The topic itself, or the one that it is merged into."""
        while node in self.heirs:
            node = self.heirs[node]
        return node

    def pass_over(self, edit: Edit, reason: str) -> None:
        note = worded(f"not applied, since {reason}.", f"未应用，因为{reason}。")
        self.notes.append(f"{edit.place}: {note}")

    def place(
        self,
        edit: Edit,
        rows: Sequence[int],
        node: Node,
        teaches: Teaching | None = None,
        updates: int | None = None,
    ) -> None:
        """Put documents where the user says. If that `teaches`, others like them may follow."""
        self.undone_moves += [(row, self.moves[row]) for row in rows if row in self.moves]
        self.moves |= dict.fromkeys(rows, node)
        touched = {self.examples.pop(row) for row in rows if row in self.examples}
        if teaches:
            self.learns_from(updates)
            touched.add(lesson := (min(updates or 0, self.updates), teaches))
            self.examples |= dict.fromkeys(rows, lesson)
        for each in touched:
            self.lesson_edits.setdefault(each, []).append([edit.key, self.memory.digests_of(edit)])

    def answer(self, edit: Edit, rows: Sequence[int], node: Node, updates: int | None) -> None:
        """Place documents that the user was asked about. refiling.py lets all others follow."""
        self.place(edit, rows, node)
        self.learns_from(updates)
        self.answered |= dict.fromkeys(rows, True)
        self.new_answers.append([edit.key, self.memory.digests_of(edit)])

    def rename(self, node: Node, name: str) -> None:
        if node[0] == "story":
            self.story_names[node[1]] = name
        else:
            self._change({node: replace(self.topics[node], name=name, by_user=True)})

    def merge(self, node: Node, into: Node) -> None:
        """Give all that a node holds to another of its level."""
        self.heirs[node], pair = into, [(node[1], into[1])]
        if node[0] == "story":
            return
        kept, gone = self.topics[into], self.topics[node]
        words = chain.from_iterable(zip_longest(kept.keywords, gone.keywords))
        keywords = [*dict.fromkeys(filter(None, words))][: len(kept.keywords) or None]
        moved = {each: replace(self.topics[each], parent=into[1]) for each in self.children(node)}
        self._change({into: replace(kept, keywords=keywords), node: None, **moved})
        if kept.parent is None:
            self.steps.append(Renumbering(pair, []))
        else:
            self.steps.append(Renumbering([], pair, [(into[1], kept.parent)]))

    def hide(self, node: Node) -> None:
        """Take a node out of sight, with the documents that it holds and will hold."""
        gone = [node, *self.children(node)]
        self.heirs |= dict.fromkeys(gone, OUT_OF_SIGHT)
        if node[0] != "story":
            self._change(dict.fromkeys(gone))
            topics, subtopics = ([(id, HIDDEN) for at, id in gone if at == on] for on in LEVELS)
            self.steps.append(Renumbering(topics, subtopics, [(HIDDEN, HIDDEN)]))

    def children(self, node: Node) -> list[Node]:
        return [each for each, topic in self.topics.items() if ("topic", topic.parent) == node]

    def set_parents(self, parents: dict[int, int]) -> None:
        """Put subtopics, with their documents, under other topics."""
        nodes: dict[Node, int] = {("subtopic", id): parent for id, parent in parents.items()}
        self._change({node: replace(self.topics[node], parent=id) for node, id in nodes.items()})
        self.steps.append(Renumbering([], [], [*parents.items()]))

    def ids_for(self, edit: Edit, levels: Sequence[Level]) -> tuple[Node, ...]:
        """An id for each topic that an edit makes: those that it has had, and then new ones."""
        kept = self.memory.added.get(edit.key, {}).get("topics", [])
        had = list(edit.new_ids or ((topic["level"], topic["id"]) for topic in kept))
        if any(node in self.found for node in had):
            if kept:
                raise InputError(f"{edit.place}: an earlier edit adds this topic already.")
            raise InputError(f"{edit.place}: an earlier edit has these ids. Leave out `ids:`.")
        ids = []
        for level in levels:
            if node := next((node for node in had if node[0] == level), None):
                had.remove(node)
            else:
                reserved = self.memory.reserved[level]
                reserved.append(max([self._shown.next_id(level), *(id + 1 for id in reserved)]))
                node = level, reserved[-1]
            ids.append(node)
        return tuple(ids)

    def extend(self, topics: Sequence[Topic], steps: Sequence[Step]) -> None:
        """Add topics that an edit has made, and the steps that lead documents to them."""
        made: dict[Node, Topic] = {(topic.level, topic.id): topic for topic in topics}
        self.found |= made
        self._change(made)
        self.steps += steps

    def add_topic(
        self,
        edit: Edit,
        ids: Sequence[Node],
        learn: Callable[[], TopicChanges | None],
        failure: str,
        examples: Sequence[int] = (),
    ) -> None:
        """Add the user's topic that `learn` makes, and remember it.

        `failure` says why it may make none. The `examples` are rows that go to it in any case.
        """
        kept = self.memory.added.get(edit.key, {})
        is_learnt = "steps" in kept and kept["topics"][0]["id"] == ids[0][1]
        if not (added := TopicChanges.from_json(kept) if is_learnt else learn()):
            self.fail(edit, ids, failure)
            return
        self.memory.added[edit.key] = added.to_json()
        own = [topic for topic in self.topics.values() if topic.by_user and topic.parent is None]
        before = self.places()["cluster"] if own and not is_learnt else None
        # No update found it, whatever older files say.
        self.extend([replace(topic, added=0, by_user=True) for topic in added.topics], added.steps)
        self.place(edit, examples, ids[0])
        if before is not None:
            taken = before[self.places()["cluster"] == ids[0][1]]
            self.remarks += [
                worded(
                    f"{edit.place}: {added.topics[0].name} takes {count:,} of the "
                    f"{np.count_nonzero(before == topic.id):,} documents of your topic "
                    f"{topic.id}, {topic.name}.",
                    f"{edit.place}: “{added.topics[0].name}”从您的主题 {topic.id}“{topic.name}”的 "
                    f"{np.count_nonzero(before == topic.id):,} 篇文档中分走了 {count:,} 篇。",
                )
                for topic in own
                if (count := np.count_nonzero(taken == topic.id))
            ]

    def fail(self, edit: Edit, ids: Sequence[Node], reason: str) -> None:
        """An edit cannot make its topics. Unless it is older than this run, that is a mistake."""
        if self.is_strict and edit.key not in self.memory.added:
            raise InputError(f"{edit.place}: {reason}.")
        self.keep_ids(edit, ids)
        self.pass_over(edit, reason)

    def keep_ids(self, edit: Edit, ids: Sequence[Node]) -> None:
        """Remember the ids of an edit that has made no topics this time."""
        self.memory.added.setdefault(
            edit.key, {"topics": [{"level": at, "id": n} for at, n in ids]}
        )

    def _change(self, topics: Mapping[Node, Topic | None]) -> None:
        """Replace these topics, or with None delete them."""
        self.trees.append(self.topics)
        self.topics = {node: topic for node, topic in {**self.topics, **topics}.items() if topic}

    @cached_property
    def _headlines(self) -> dict[int, str]:
        """A digest stands for each, so that no edit quotes a document that is later removed."""
        stories = self.run.headlines()
        names = (xxhash.xxh32_hexdigest(name.encode()) for name in stories["name"].to_pylist())
        return dict(zip(stories["id"].to_pylist(), names, strict=True))

    def _reserve(self, edit: Edit, ids: Sequence[Node]) -> None:
        reserved = self.memory.reserved
        if wanted := [(level, id) for level, id in ids if id not in reserved[level]]:
            shown = renumbered(self.run.found, self.memory)
        for level, id in wanted:
            if self.is_strict and id < shown.next_id(level):
                raise InputError(f"{edit.place}: there is a {level} {id}. Leave out `ids:`.")
            reserved[level] = sorted([*reserved[level], id])

    def _meant(self, edit: Edit, target: Target) -> Node | None:
        """The topic that a target meant when it was first seen, under today's id."""
        (level, id), key = target.node, target_key(edit, target)
        is_as_written = target.name is not None and target.name == self.found_name(target.node)
        if key not in self.memory.targets and (self.is_strict or target.name is None):
            is_as_written = bool(self.named(edit, target))
        meant = self.memory.targets[key] = id if is_as_written else self.memory.targets.get(key)
        if level == "story" and meant not in self._headlines:
            meant = self.memory.targets[key] = None  # after `undo`, another may get its id
        return None if meant is None or self.found_name((level, meant)) is None else (level, meant)
