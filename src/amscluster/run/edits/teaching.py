"""How other documents follow the user's moves, and junk follows what the user has hidden.

The learner judges a pattern against the other moves beside it. So the moves that were made between
two updates are judged together, and a later day's scattered moves undo no earlier lesson. Moves
that teach nothing are tried again with those of the following days.
"""

import json
from collections import defaultdict
from typing import Any

import pyarrow as pa
import xxhash

from amscluster.run.edits.editor import Editor, Teaching
from amscluster.run.edits.junk import junk_classifiers, story_classifiers
from amscluster.run.edits.places import places_after
from amscluster.run.edits.targets import OUT_OF_SIGHT
from amscluster.topics.changes import Step, TopicChanges


def taught_steps(editor: Editor, known: dict[str, Any]) -> tuple[list[Step], dict[str, Any]]:
    """The steps, and what to remember of them. `known` is what was remembered last time."""
    steps: list[Step] = []
    learnt: dict[str, Any] = {}
    waiting: dict[Teaching, dict[int, int]] = defaultdict(dict)
    key = json.dumps(editor.reshaped_by)
    for (updates, teaching), said in sorted(editor.lesson_edits.items()):
        key = xxhash.xxh3_64_hexdigest(json.dumps([key, updates, said]).encode())
        moves = _moves(editor, updates, teaching)
        if key not in known:
            lessons = _lessons(editor, updates, teaching, moves, steps)
            if not lessons and waiting[teaching]:
                lessons = _lessons(editor, updates, teaching, waiting[teaching] | moves, steps)
            known = known | {key: TopicChanges([], lessons).to_json()}
        learnt[key] = known[key]
        steps += TopicChanges.from_json(known[key]).steps
        waiting[teaching] = {} if known[key]["steps"] else waiting[teaching] | moves
    return steps, learnt


def _moves(editor: Editor, updates: int, teaching: Teaching) -> dict[int, int]:
    """The topic that each example of a lesson is in now."""
    moves = {}
    for row in (row for row, lesson in editor.examples.items() if lesson == (updates, teaching)):
        # Documents that went out of sight with their topic are no examples of junk.
        if (node := editor.heir(editor.moves[row])) != OUT_OF_SIGHT or teaching != "move":
            moves[row] = node[1] if node[0] == "topic" else editor.topics[node].parent or 0
    return moves


def _lessons(
    editor: Editor, updates: int, teaching: Teaching, moves: dict[int, int], taught: list[Step]
) -> list[Step]:
    if len(moves) < 2:
        return []
    run, rows = editor.run_with([*moves], updates)
    if teaching == "story":
        return [*story_classifiers(run, rows)]
    from amscluster.run.learning import lessons  # which needs Numba

    places = places_after(run, editor.steps + taught, {}, [])
    steps = lessons(run, pa.table(places), dict(zip(rows, moves.values(), strict=True)))
    return [*(junk_classifiers(run, rows, steps) if teaching == "junk" else steps)]
