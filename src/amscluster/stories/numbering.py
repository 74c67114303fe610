"""Which story each linked group is."""

import numpy as np

from amscluster.stories.history import NO_STORY


def numbered(
    groups: np.ndarray, before: np.ndarray, is_new: np.ndarray, story_sizes: np.ndarray
) -> np.ndarray:
    """Each document's story. One that had a story `before` keeps it.

    A group with new documents takes a new number, unless it holds half or more of an earlier
    story's documents here. Then it continues the largest such story.
    """
    count = groups.max(initial=-1) + 1
    has_new = np.bincount(groups[is_new], minlength=count) > 0
    story_of = np.full(count, NO_STORY)
    told = np.flatnonzero(before != NO_STORY)
    pairs, held = np.unique(before[told] * np.int64(count) + groups[told], return_counts=True)
    story, group = np.divmod(pairs, count)
    holds = np.flatnonzero(has_new[group] & (2 * held >= np.bincount(before[told])[story]))
    holds = holds[np.argsort(-story_sizes[story[holds]], kind="stable")]
    continued, largest = np.unique(group[holds], return_index=True)
    story_of[continued] = story[holds[largest]]
    sizes = np.bincount(groups[before == NO_STORY], minlength=count)
    fresh = np.flatnonzero(has_new & (sizes > 1) & (story_of == NO_STORY))
    fresh = fresh[np.argsort(-sizes[fresh], kind="stable")]
    story_of[fresh] = len(story_sizes) + np.arange(len(fresh))
    return np.where(before == NO_STORY, story_of[groups], before)
