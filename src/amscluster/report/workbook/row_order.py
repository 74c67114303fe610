"""On which sheet, and in which row, each document stands."""

from bisect import bisect_right

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from amscluster.report.workbook.sheets import SheetNames, jump
from amscluster.run.results.edited_run import EditedRun
from amscluster.run.results.timeline import days_of
from amscluster.run.results.tree_table import COLUMN_OF, NO_CLUSTER


class RowOrder:
    """The documents' order: by topic and subtopic, the newest first, and a story's together."""

    def __init__(
        self, edited: EditedRun, names: SheetNames, has_links: bool, no_topic: str
    ) -> None:
        self._edited = edited
        self.subtopics = edited.at("subtopic").sort_by([("size", "descending")])
        topics = edited.at("topic").select(["id", "name", "size"]).to_pylist()
        sheets = [(t["id"], names.of_topic(t["name"], t["id"]), t["size"]) for t in topics]
        if edited.unplaced:
            sheets.append((NO_CLUSTER, no_topic, edited.unplaced))
        self.pages: list[tuple[str, range]] = []  # each sheet's name and places
        self.sheet_of: dict[int, str] = {}  # each topic's first
        for id, name, size in sheets:
            start, self.sheet_of[id] = self.pages[-1][1].stop if self.pages else 0, name
            for page, rows in names.pages(name, size, has_links):
                self.pages.append((page, range(start + rows.start, start + rows.stop)))
        self._order = self._sorted()
        self.places = self._order.argsort()

    def jumps(self, level: str, ids: list[int]) -> list[str | None]:
        """A link to the first document of each."""
        if level == "topic":
            return [jump(self.sheet_of[id], 0) for id in ids]
        placed, places = self._edited.placed, np.arange(len(self._order))
        groups = placed[COLUMN_OF[level]].to_numpy()[self._order]
        if level == "story":  # where most of it is
            homes = self._edited.looked_up("story", "parent", placed["story"])
            is_away = pc.not_equal(homes, placed["subtopic"]).fill_null(True).to_numpy()
            places = is_away[self._order].argsort(kind="stable")
        found, first = np.unique(groups[places], return_index=True)
        place_of = dict(zip(found.tolist(), places[first].tolist(), strict=True))
        return [self._jump(place_of[id]) if id in place_of else None for id in ids]

    def _jump(self, place: int) -> str:
        name, places = self.pages[bisect_right(self.pages, place, key=lambda p: p[1].stop)]
        return jump(name, place - places.start)

    def _sorted(self) -> np.ndarray:
        placed, looked_up = self._edited.placed, self._edited.looked_up
        latest = pc.coalesce(looked_up("story", "last_date", placed["story"]), placed["date"])
        keys = {
            "shown": pc.invert(placed["hidden"]),  # the others come after the last sheet's rows
            "topic": pc.index_in(placed["cluster"], pa.array([*self.sheet_of])),
            "subtopic": pc.index_in(placed["subtopic"], self.subtopics["id"].combine_chunks()),
            "latest": latest,
            "size": looked_up("story", "size", placed["story"]),
            "story": placed["story"],
            "day": days_of(placed),
            "typicality": placed["typicality"],
        }
        ways = [(key, "ascending" if "topic" in key else "descending") for key in keys]
        return pc.sort_indices(pa.table(keys), ways).to_numpy().astype(np.int64)
