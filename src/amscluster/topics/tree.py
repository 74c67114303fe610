"""Where a point belongs in a fitted tree: first its branch, and then a leaf of that branch.

A branch is a topic as it was fitted. A leaf stands for a subtopic, whose parent in the model's list
of topics is the document's topic. So topics can be merged without touching these arrays.
"""

from dataclasses import dataclass

import numpy as np

from amscluster.cluster.borders import Borders


@dataclass(frozen=True)
class Tree:
    branches: Borders
    leaves: Borders  # of all branches, side by side
    branch_of: np.ndarray  # each leaf's
    subtopic_of: np.ndarray  # each leaf's id

    def place(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's branch, and its subtopic's id."""
        branches = self.branches.clusters(points)
        scores = np.where(self.branch_of == branches[:, None], self.leaves.scores(points), -np.inf)
        return branches, self.subtopic_of[scores.argmax(axis=1)]
