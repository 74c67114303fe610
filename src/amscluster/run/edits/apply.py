"""A run's topics after the user's edits. The stored run stays as it is, so any can be undone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from amscluster.run.edits.derived import derived_changes
from amscluster.run.edits.edit import Edit
from amscluster.run.edits.editor import Editor
from amscluster.run.edits.memory import NAMED_AS_FOUND, EditMemory, documents_key
from amscluster.run.edits.refiling import answers_of, refile
from amscluster.run.edits.targets import LEVELS, Node
from amscluster.run.store import Run
from amscluster.run.suggested_names import read_suggestions, with_suggestions
from amscluster.text.options import TextOptions
from amscluster.topics.changes import Step
from amscluster.topics.summary import Topic
from amscluster.util.errors import InputError

_MAX_ADDED = 500  # each is learnt from the texts, and tried on every document


@dataclass
class Corrected:
    """What the edits make of a run."""

    topics: list[Topic]
    steps: list[Step]  # from where the stored run has a document
    moves: dict[int, Node]  # the user's own placements, by row
    edits: list[Edit]  # with the new ones as they should be written down
    notes: list[str] = field(default_factory=list)  # on those that a refit has touched
    remarks: list[str] = field(default_factory=list)  # on those that were applied the first time
    heirs: dict[Node, Node] = field(default_factory=dict)  # where each merged or hidden node is now
    story_names: dict[int, str] = field(default_factory=dict)  # that the user gave
    junk: list[int] = field(default_factory=list)  # hidden rows, whose reprints are hidden too
    # The topics without the names that a language model has suggested.
    own_topics: list[Topic] = field(default_factory=list)
    answers: dict[int, int] = field(default_factory=dict)  # to review questions: topics by row


def apply_edits(
    run: Run,
    words: TextOptions,
    seed: int,
    edits: Sequence[Edit],
    memory: EditMemory,
    is_strict: bool = True,
    new: Sequence[Edit] = (),
) -> Corrected:
    """Apply the `edits` that are written down already, and then the `new` ones.

    A mistake raises InputError. The memory gains what the edits were found to mean.
    """
    for edit in [edit for edit in (*edits, *new) if edit.new_ids is not None][_MAX_ADDED:]:
        raise InputError(f"{edit.place}: edits may add {_MAX_ADDED} topics at most.")
    if memory.derived == NAMED_AS_FOUND and (new or not all(map(memory.knows, edits))):
        memory.derived = {}
    editor = Editor(run, words, seed, [*edits, *new], memory, is_strict)
    for edit in _in_turn(edits, editor):
        editor.apply(edit)
    for edit in chain.from_iterable(each.completed(editor) for each in _in_turn(new, editor)):
        memory.documents.pop(documents_key(edit), None)  # its ids are today's
        editor.apply(edit)
    refile(editor)
    memory.refilings = {k: v for k, v in memory.refilings.items() if k in editor.reshaped_by}
    memory.forget_others(editor.applied)
    derived = derived_changes(editor)
    topics = editor.topics | {(topic.level, topic.id): topic for topic in derived.topics}
    own = sorted(topics.values(), key=lambda topic: (LEVELS.index(topic.level), topic.id))
    return Corrected(
        with_suggestions(own, read_suggestions(run.archive)),
        editor.steps + derived.steps,
        {row: editor.heir(node) for row, node in editor.moves.items()},
        editor.applied,
        editor.notes,
        editor.remarks,
        {node: editor.heir(node) for node in editor.heirs},
        editor.story_names,
        [row for row, (_, teaching) in editor.examples.items() if teaching != "move"],
        own,
        answers_of(editor),
    )


def _in_turn(edits: Sequence[Edit], editor: Editor) -> Iterator[Edit]:
    """Each edit, once the documents are where the answers before it put them."""
    for edit in edits:
        if edit.uses_places:
            refile(editor)
        yield edit
