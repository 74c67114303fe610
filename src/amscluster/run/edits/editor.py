"""A run's topics while edits are applied to them, one after the other."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from amscluster.run.edits.documents import DocumentFinder
from amscluster.run.edits.edit import Edit
from amscluster.run.edits.memory import EditMemory, target_key
from amscluster.run.edits.refit import renumbered
from amscluster.run.edits.targets import Level, Node, Target
from amscluster.run.store import Run
from amscluster.text.options import TextOptions
from amscluster.topics.changes import Renumbering, TopicChanges
from amscluster.util.errors import InputError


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
        self.found = {(topic.level, topic.id): topic for topic in self._shown.topics}
        self.topics, self.steps = dict(self.found), list(self._shown.steps)
        self.heirs: dict[Node, Node] = {}  # what each merged topic went into
        self.moves: dict[int, Node] = {}  # the user's own placements, by row
        self.notes: list[str] = []

    @property
    def updates(self) -> int:
        """How many updates the run has had."""
        return self.run.last

    def run_after(self, updates: int | None) -> Run:
        """The run as it was then. Edits learn from it, so later documents move no earlier ones."""
        if updates is None:
            return self.run
        return self.run.until(updates)

    def named(self, edit: Edit, target: Target) -> Target:
        """The target with its found name. It is a mistake unless it is one of today's topics."""
        level, id = target.node
        if (topic := self.found.get(target.node)) is None:
            last = max((node for node in self.found if node[0] == level), default=None)
            hint = f" The last is {Target(last)}." if last else ""
            raise InputError(f"{edit.place}: there is no {level} {id}.{hint}")
        if target.name not in (None, topic.name):
            raise InputError(
                f"{edit.place}: {level} {id} was found as {topic.name!r}, not {target.name!r}. "
                f"To mean it all the same, leave out the brackets."
            )
        if target.node in self.heirs:
            heir = self.heir(target.node)[1]
            raise InputError(f"{edit.place}: {target} is merged into {level} {heir}.")
        return Target(target.node, topic.name)

    def nodes(self, edit: Edit) -> list[Node]:
        """What the edit's targets are today. If any is unclear, there are none, and a note."""
        nodes = []
        for target in edit.targets:
            if (node := self._meant(edit, target)) is None:
                self.pass_over(edit, f"{target} has no clear match among today's topics")
                return []
            if node != target.node:
                self.notes.append(f"{edit.place}: {target} is now {Target(node)}.")
            nodes.append(self.heir(node))
        return nodes

    def rows(self, edit: Edit) -> list[int]:
        """The rows of the edit's documents. A note tells of any that the run lacks."""
        rows = self.documents.rows(edit, self.is_strict)
        for id in (id for id, row in zip(edit.documents, rows, strict=True) if row is None):
            self.pass_over(edit, f"the document {id!r} is not in this run")
        return [row for row in rows if row is not None]

    def heir(self, node: Node) -> Node:
        """The topic itself, or the one that it is merged into."""
        while node in self.heirs:
            node = self.heirs[node]
        return node

    def pass_over(self, edit: Edit, reason: str) -> None:
        self.notes.append(f"{edit.place}: not applied, since {reason}.")

    def merge(self, node: Node, into: Node) -> None:
        """Give all that a topic or subtopic holds to another of its level."""
        self.heirs[node], pair = into, [(node[1], into[1])]
        del self.topics[node]
        if node[0] == "topic":
            self.steps.append(Renumbering(pair, []))
            self.set_parents({t.id: into[1] for t in self.topics.values() if t.parent == node[1]})
        else:
            self.steps.append(Renumbering([], pair, [(into[1], self.topics[into].parent or 0)]))

    def set_parents(self, parents: dict[int, int]) -> None:
        """Put subtopics, with their documents, under other topics."""
        for id, parent in parents.items():
            self.topics["subtopic", id] = replace(self.topics["subtopic", id], parent=parent)
        self.steps.append(Renumbering([], [], [*parents.items()]))

    def ids_for(self, edit: Edit, levels: Sequence[Level]) -> tuple[Node, ...]:
        """The ids of the topics that an edit makes: those that it has had, or the next ones."""
        kept = self.memory.added.get(edit.key, {}).get("topics", [])
        ids = edit.new_ids or tuple((topic["level"], topic["id"]) for topic in kept)
        for level in () if ids else levels:
            reserved = self.memory.reserved[level]
            id = max([self._shown.next_id(level), *(each + 1 for each in reserved)])
            reserved.append(id)
            ids += ((level, id),)
        if any(node in self.found for node in ids):
            if kept:
                raise InputError(f"{edit.place}: an earlier edit adds this topic already.")
            raise InputError(f"{edit.place}: an earlier edit has these ids. Leave out `ids:`.")
        return ids

    def add_topics(
        self,
        edit: Edit,
        ids: Sequence[Node],
        learn: Callable[[], TopicChanges | None],
        failure: str,
    ) -> None:
        """Add what `learn` makes, which is remembered. `failure` says why it may make nothing."""
        kept = self.memory.added.get(edit.key, {})
        is_learnt = "steps" in kept and kept["topics"][0]["id"] == ids[0][1]
        if added := TopicChanges.from_json(kept) if is_learnt else learn():
            self.memory.added[edit.key] = added.to_json()
            self.steps += added.steps
            for topic in added.topics:  # no update found it, whatever older files say
                node = topic.level, topic.id
                self.found[node] = self.topics[node] = replace(topic, added=0)
        elif kept or not self.is_strict:
            self.memory.added[edit.key] = {"topics": [{"level": at, "id": id} for at, id in ids]}
            self.pass_over(edit, failure)
        else:
            raise InputError(f"{edit.place}: {failure}.")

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
        topic = self.found.get(target.node)
        is_as_written = topic is not None and target.name == topic.name
        if key not in self.memory.targets and (self.is_strict or target.name is None):
            is_as_written = bool(self.named(edit, target))
        meant = self.memory.targets[key] = id if is_as_written else self.memory.targets.get(key)
        return None if meant is None or (level, meant) not in self.found else (level, meant)
