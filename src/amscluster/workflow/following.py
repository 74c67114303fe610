"""What the rules need to know of the run in clusters/, which outlasts any of their outputs.

A run is followed once the user updates it, corrects it or removes from it. From then on only a new
setting of the fit makes the workflow fit again, and no new release of any code does.
"""

import time
from typing import Any

from amscluster.corpus.digests import file_digest, value_digest
from amscluster.util.out_folder import EDITS_FILE
from amscluster.workflow.config import FITTING, READING
from amscluster.workflow.messages import plain_errors
from amscluster.workflow.plan import Plan
from amscluster.workflow.tracker import Tracker

_EXTRACTING = {"min_characters", "sites"}
_SELECTING = {"per_category", "since", "until"}


class FollowedRun:
    @plain_errors()
    def __init__(self, plan: Plan, tracker: Tracker) -> None:
        self._plan, self._tracker, self._folder = plan, tracker, plan.clusters
        index, has_updates = plan.index, bool(plan.config.updates or plan.refreshes)
        has_edits = (self._folder / EDITS_FILE).exists()
        self.is_followed = index is not None and (index.is_followed or has_updates or has_edits)
        self._is_whole = index is not None and all(
            (self._folder / "model" / name).exists() for name in ("model.json", "arrays.npz")
        )
        self._digests = self._config_digests()
        self.keeps_its_fit = self.is_followed and self._is_whole and self._has_these_settings()
        # What is left of a source that is mostly removed is no longer worth a study.
        self.has_lost_its_source = index is not None and 2 * index.first_removed > index.first_size

    def digest_flags(self, wildcards: Any, input: Any) -> list[str]:
        return [f"--{name}-digest={digest}" for name, digest in self._digests.items()]

    def request(self) -> Any:
        """A value that changes whenever the run must be started or fitted in any case."""
        is_due = self.is_followed or (not self._is_whole and self._tracker.stamped("started"))
        return time.time() if is_due else self._tracker.stamped("start_run").get("request")

    @plain_errors()
    def edits(self) -> str | None:
        """A digest of the user's corrections, in which a mistake must show before any job runs."""
        if not (self._tracker.is_main and (self._folder / EDITS_FILE).exists()):
            return None
        digest = file_digest(self._folder / EDITS_FILE)
        if digest != self._tracker.stamped("cluster_report").get("edits"):
            from amscluster.run.edits.folder import FolderEdits
            from amscluster.run.folder import reading

            if not self._is_whole:
                FolderEdits(self._folder, None)
                return digest
            with reading(self._folder) as opened:
                FolderEdits(self._folder, opened.run())
        return digest

    def _config_digests(self) -> dict[str, str]:
        """They cover only what the user has set, so that a later release's keys change nothing."""
        config, files = self._plan.config, ("source", "dictionary", "stop_words")

        def given(keys: Any, crawl_keys: set[str]) -> list[Any]:
            crawl = config.crawl.model_dump(mode="json", include=crawl_keys, exclude_defaults=True)
            own = config.model_dump(mode="json", include=set(keys), exclude_defaults=True)
            return [own, crawl if self._plan.source.site else None]

        contents = [self._tracker.content(key) for key in files]
        contents += [self._tracker.content("categories")] if config.categories else []
        return {
            "fit": value_digest(
                [contents, bool(config.vectors), given([*FITTING, "segmenter"], _SELECTING)]
            ),
            "reading": value_digest(given(READING, _EXTRACTING)),
        }

    def _has_these_settings(self) -> bool:
        index = self._plan.index
        if index is None:
            return False
        if not index.config:  # an earlier release made it, and only the model can tell
            from amscluster.run.model_folder import load_summary, load_topics

            summary, config = load_summary(self._folder / "model"), self._plan.config
            count = sum(topic.level == "topic" for topic in load_topics(self._folder / "model"))
            return (config.seed, config.n_clusters) == (
                summary.seed,
                None if summary.k_curve else count,
            )
        # Once it has had updates, its documents stay as they were read.
        compared = ["fit"] if index.is_followed else self._digests
        return all(index.config.get(name) == self._digests[name] for name in compared)
