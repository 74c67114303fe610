"""How all documents are filed again by the user's answers to review questions.

It is done after each unbroken series of answers, with all the answers so far. So a later edit,
such as a split, applies to the topics that the user saw when making it.
"""

import json

import pyarrow as pa
import xxhash

from amscluster.run.edits.editor import Editor
from amscluster.run.edits.places import places_after
from amscluster.run.edits.teaching import taught_steps
from amscluster.topics.changes import Step, TopicChanges
from amscluster.topics.summary import NO_CLUSTER


def refile(editor: Editor) -> None:
    """Add the step that follows from the answers, if there have been any since the last one."""
    if not editor.new_answers:
        return
    said = [editor.reshaped_by, editor.new_answers]
    key = xxhash.xxh3_64_hexdigest(json.dumps(said).encode())
    if key not in editor.memory.refilings:
        steps = [] if _only_agrees(editor) else _steps(editor)
        editor.memory.refilings[key] = TopicChanges([], steps).to_json()
    editor.extend([], TopicChanges.from_json(editor.memory.refilings[key]).steps)
    editor.reshaped_by.append(key)
    editor.new_answers = []
    editor.answered = dict.fromkeys(editor.answered, False)


def answers_of(editor: Editor) -> dict[int, int]:
    """The topic that each answered document is in now, unless that is hidden."""
    nodes = {row: editor.heir(editor.moves[row]) for row in sorted(editor.answered)}
    topics = {row: editor.topics[node] for row, node in nodes.items() if node in editor.topics}
    return {row: t.id if t.parent is None else t.parent for row, t in topics.items()}


def _only_agrees(editor: Editor) -> bool:
    """Whether the new answers name the topics that their documents had, and so ask for nothing."""
    taught = taught_steps(editor, editor.memory.derived.get("lessons", {}))[0]
    topics = places_after(editor.run, editor.steps + taught, {}, [])["cluster"]
    answers = answers_of(editor).items()
    return all(topics[row] == topic for row, topic in answers if editor.answered[row])


def _steps(editor: Editor) -> list[Step]:
    from amscluster.run.learning import refiled  # which needs Numba

    answers = answers_of(editor)
    run, rows = editor.run_with([*answers], editor.latest_use)
    answers = dict(zip(rows, answers.values(), strict=True))
    places = places_after(run, editor.steps, {}, [])
    # A topic that an answer has made starts with one document, which marks its subtopic.
    present = set(places["cluster"].tolist())
    for topic, row in {
        topic: row for row, topic in answers.items() if topic not in present
    }.items():
        subtopics = editor.children(("topic", topic))
        places["cluster"][row] = topic
        places["subtopic"][row] = subtopics[0][1] if subtopics else NO_CLUSTER
    return refiled(run, pa.table(places), answers)
