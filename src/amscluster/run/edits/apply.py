"""A run's topics after the user's edits. The parts stay as they are, so any can be undone."""

from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from amscluster.run.edits.entries import Edit, Node, Target
from amscluster.run.edits.ledger import Ledger
from amscluster.run.edits.targets import LEVELS, find_documents, find_target, renumbered
from amscluster.run.store import Run
from amscluster.text.options import TextOptions
from amscluster.topics.changes import Renumbering, Step, TopicChanges
from amscluster.topics.summary import Topic
from amscluster.util.errors import InputError

_MAX_ADDED = 500  # each is learnt from the texts, and tried on every document


@dataclass
class Corrected:
    topics: list[Topic]
    steps: list[Step]  # from where the stored parts have a document
    moves: dict[int, Node]  # by row
    edits: list[Edit]  # in full, as they should be written down
    notes: list[str] = field(default_factory=list)  # on those that a refit has touched


def apply_edits(
    run: Run,
    words: TextOptions,
    seed: int,
    edits: list[Edit],
    ledger: Ledger,
    is_strict: bool = True,
) -> Corrected:
    """A mistake raises InputError. The ledger gains what the edits were found to mean."""
    for edit in [edit for edit in edits if edit.action == "add"][_MAX_ADDED:]:
        raise InputError(f"{edit.place}: edits may add {_MAX_ADDED} topics at most.")
    return _Editor(run, words, edits, ledger, is_strict).corrected(seed)


class _Editor:
    def __init__(
        self, run: Run, words: TextOptions, edits: list[Edit], ledger: Ledger, is_strict: bool
    ) -> None:
        self._run, self._words, self._ledger, self._is_strict = run, words, ledger, is_strict
        self._edits = [self._with_ids(edit) if edit.action == "add" else edit for edit in edits]
        shown = renumbered(run.found, ledger)
        self._found = {(topic.level, topic.id): topic for topic in shown.topics}
        self._topics, self._steps = dict(self._found), list(shown.steps)
        self._merged: dict[Node, Node] = {}
        self._notes: list[str] = []

    def corrected(self, seed: int) -> Corrected:
        moved = [edit for edit in self._edits if edit.action == "move"]
        rows, moves = find_documents(self._run, seed, moved, self._ledger, self._is_strict), {}
        written = []
        for edit in self._edits:
            if edit.action == "add":
                self._add(edit)
            elif nodes := self._nodes(edit):
                if edit.action == "rename":
                    self._topics[nodes[0]] = replace(self._topics[nodes[0]], name=edit.text)
                elif edit.action == "merge":
                    self._merge(edit, nodes)
                elif (row := rows[edit.key()]) is None:
                    self._pass_over(edit, f"the document {edit.text!r} is not in this run")
                else:
                    moves[row] = nodes[0]
                edit = replace(edit, targets=[Target(n, self._found[n].name) for n in nodes])
            written.append(replace(edit, in_file=True))
        moves = {row: self._now(node) for row, node in moves.items()}
        topics = sorted(self._topics.values(), key=lambda t: (LEVELS.index(t.level), t.id))
        return Corrected(topics, self._steps + self._mergers(), moves, written, self._notes)

    def _with_ids(self, edit: Edit) -> Edit:
        """An added topic takes the next ids, and keeps them."""
        reserved, shown = self._ledger.reserved, renumbered(self._run.found, self._ledger)
        nodes = [target.node for target in edit.targets]
        if not nodes and (kept := self._ledger.added.get(edit.key())):
            nodes = [(topic["level"], topic["id"]) for topic in kept["topics"]]
        nodes = nodes or [
            (at, max([shown.next_id(at), *(n + 1 for n in reserved[at])])) for at in LEVELS
        ]
        for level, id in nodes:
            if id not in reserved[level]:
                if self._is_strict and id < shown.next_id(level):
                    raise InputError(f"{edit.place}: there is a {level} {id}. Leave out `ids:`.")
                reserved[level] = sorted([*reserved[level], id])
        updates = len(self._run.parts) - 1 if edit.updates is None else edit.updates
        return replace(edit, targets=[Target(node) for node in nodes], updates=updates)

    def _add(self, edit: Edit) -> None:
        topic, subtopic = (target.node for target in edit.targets)
        if topic in self._found or subtopic in self._found:
            if edit.key() in self._ledger.added:
                raise InputError(f"{edit.place}: an earlier edit adds this topic already.")
            raise InputError(f"{edit.place}: an earlier edit has these ids. Leave out `ids:`.")
        kept = self._ledger.added.get(key := edit.key(), {})
        is_learnt = "steps" in kept and kept["topics"][0]["id"] == topic[1]
        added = TopicChanges.from_json(kept) if is_learnt else self._seeded(edit)
        if added is None and (kept or not self._is_strict):
            ids = [{"level": level, "id": id} for level, id in (topic, subtopic)]
            self._ledger.added[key] = {"topics": ids}
            self._pass_over(edit, "no document has its keywords")
        elif added is None:
            listed = ", ".join(edit.keywords[:10]) + ", …" * (len(edit.keywords) > 10)
            raise InputError(f"{edit.place}: no document has any of {listed}.")
        else:
            self._ledger.added[key] = added.to_json()
            self._steps += added.steps
            for each in added.topics:
                self._found[each.level, each.id] = self._topics[each.level, each.id] = each

    def _seeded(self, edit: Edit) -> TopicChanges | None:
        from amscluster.run.update import seeded_topic  # the other edits need no Numba

        # From the documents of its day, so that later ones do not move earlier ones.
        then = Run(self._run.parts[: (edit.updates or 0) + 1], self._run.origin)
        (_, id), (_, subtopic) = (target.node for target in edit.targets)
        topic = Topic(id, edit.text, [*edit.keywords], [], 0, added=len(then.parts) - 1)
        return seeded_topic(then, topic, subtopic, self._words)

    def _nodes(self, edit: Edit) -> list[Node]:
        """Its targets, or none if any is unclear."""
        nodes = []
        for target in edit.targets:
            was_known = edit.key(target) in self._ledger.targets
            node = find_target(edit, target, self._found, self._ledger, self._is_strict)
            if node is None:
                self._pass_over(edit, f"{target} has no clear match among today's topics")
                return []
            if node in self._merged and not was_known:
                level, id = self._now(node)
                raise InputError(f"{edit.place}: {target} is merged into {level} {id}.")
            if node != target.node:
                self._notes.append(f"{edit.place}: {target} is now {Target(node)}.")
            nodes.append(self._now(node))
        return nodes

    def _merge(self, edit: Edit, nodes: list[Node]) -> None:
        first, *others = dict.fromkeys(nodes)
        for node in others:
            kept, gone = self._topics[first], self._topics[node]
            if first[0] == node[0]:
                words = chain.from_iterable(zip_longest(kept.keywords, gone.keywords))
                keywords = [*dict.fromkeys(filter(None, words))][: len(kept.keywords) or None]
                self._topics[first], self._merged[node] = replace(kept, keywords=keywords), first
                del self._topics[node]
            elif first[0] == "subtopic":
                raise InputError(f"{edit.place}: a topic cannot go into a subtopic.")
            for each, topic in self._topics.items() if first[0] == "topic" else ():
                if each == node or ("topic", topic.parent) == node:
                    self._topics[each] = replace(topic, parent=first[1])

    def _mergers(self) -> list[Step]:
        topics, subtopics = (
            [(id, self._now((at, id))[1]) for at, id in self._merged if at == level]
            for level in LEVELS
        )
        if not self._merged and all(
            t.parent == self._found[n].parent for n, t in self._topics.items()
        ):
            return []
        parents = [(t.id, t.parent) for t in self._topics.values() if t.parent is not None]
        return [Renumbering(topics, subtopics, parents)]

    def _now(self, node: Node) -> Node:
        while node in self._merged:
            node = self._merged[node]
        return node

    def _pass_over(self, edit: Edit, reason: str) -> None:
        self._notes.append(f"{edit.place}: not applied, since {reason}.")
