"""Stamps: small files that hold what a rule depends on, and change only when that does.

As inputs they let Snakemake see a new setting, code or source, also when .snakemake/ is gone.
"""

import copy
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from amscluster_crawler.storage.folder import pages_digest

from amscluster.topics.settings import model_identity, resolve_model
from amscluster.util.atomic import write_json
from amscluster.util.errors import InputError
from amscluster.util.out_folder import EDITS_FILE, check_closed
from amscluster.workflow import guard
from amscluster.workflow.config import READING
from amscluster.workflow.crawl_copy import copy_crawl_config
from amscluster.workflow.digests import code_digest, file_digest, libraries, path_digest
from amscluster.workflow.messages import plain_errors
from amscluster.workflow.plan import Plan
from amscluster.workflow.seen import signature
from amscluster.workflow.source import TABLES
from amscluster.workflow.steps import step_modules


class Tracker:
    @plain_errors()
    def __init__(self, workflow: Any, plan: Plan) -> None:
        self._plan, self._source = plan, plan.source
        # A cluster's nodes read the Snakefile too, but only run what they are told to.
        self._is_main, self._is_dry = workflow.is_main_process, workflow.output_settings.dryrun
        self._used: dict[str, dict[str, Any]] = {}  # by rule
        self._inputs: dict[str, str] = {}  # by rule
        self._changed: dict[Path, Any] = {}
        self._seen: dict[str, str] = {}
        self._is_variant = False
        self.digest = cache(self._digest)
        if self._is_main:
            self._source.check_folder(self._content("source"))
        self.is_labelled = bool(self._source.site) or self._peek()

    def of_variant(self, plan: Plan) -> "Tracker":
        """For the same rules in a variant's folder. This tracker's `record` writes its stamps."""
        variant = copy.copy(self)
        variant._plan, variant._used, variant._inputs, variant._is_variant = plan, {}, {}, True
        return variant

    def settings(self, rule: str, /, *files: str, **more: Any) -> Callable[[Any], str]:
        """The input that changes with a rule's params, its code, and the content of these files."""
        self._used[rule] = {key: self._content(key) for key in files} | more
        if self._inputs:  # a user's own rule, after ours: Snakemake alone tracks its params
            self._stamp_rule(rule, {})
            if self._is_main:
                self._write()
        return lambda wildcards: self._inputs[rule]

    def stamp(self, name: str, /, **content: Any) -> str:
        """An input that changes with `content`."""
        path = self._path(name)
        # Compared as text, since the order of a mapping can matter.
        if self._is_main and not (path.exists() and json.dumps(_read(path)) == json.dumps(content)):
            path = Path(self._plan.notes, "settings", path.name) if self._is_dry else path
            self._changed[path] = content
        return path.as_posix()

    def lost_pages(self) -> Any:
        """Changes when the stored pages are not as the last crawl left them."""
        left = _read(self._source.folder / "crawled.json").get("pages")
        found = pages_digest(self._source.folder / "pages")
        return _read(self._path("crawl")).get("lost") if left in (None, found) else [left, found]

    @plain_errors()
    def edits(self) -> str | None:
        """Changes with the user's corrections, in which a mistake must show before any job runs."""
        folder = self._source.folder / "clusters"
        digest = file_digest(folder / EDITS_FILE) if (folder / EDITS_FILE).exists() else None
        if self._is_main and digest and digest != _read(self._path("cluster_report")).get("edits"):
            from amscluster.run.edits.folder import FolderEdits

            FolderEdits(folder)
        run = _read(folder / "run.json")
        parts = 1 + len(self._plan.updates) + len(self._plan.refreshes)
        if run.get("origin", {}).get("by_command") and run["parts"] > parts:
            raise InputError(
                f"`amscluster update` has added documents to {folder}, which the workflow would "
                "drop. List their files under `updates:`."
            )
        return digest

    @plain_errors()
    def record(self, rules: Any) -> None:
        """Check that no file of the user's is in the way, and bring the stamps up to date."""
        # A user of the module may have left some out.
        ours = {name: getattr(rules, name) for name in self._used if hasattr(rules, name)}
        for name, rule in ours.items():
            self._stamp_rule(name, {k: v for k, v in rule.params.items() if not callable(v)})
        if self._is_main:
            for folder in (Path(self._plan.out), TABLES):
                guard.check_inputs(map(Path, self._seen), folder, ours.values())
            ran = _read(self._path("ran")).get("rules", [])
            ran += [n for n, rule in ours.items() if n not in ran and self._has_run(n, rule)]
            self.stamp("ran", rules=ran)
            if not self._is_variant:
                self._write()

    @plain_errors()
    def start(self, jobs: Any) -> None:
        # Sources share the table study, so only a run with work to do there takes it.
        for job in jobs:
            guard.lock(self._folder(job.rule.name))
            for output in job.output:
                check_closed(Path(output))

    def _has_run(self, name: str, rule: Any) -> bool:
        folder = self._folder(name)
        is_claimed = (
            (folder / "studies").exists() if folder == TABLES else self._source.is_recorded()
        )
        return guard.has_run(name, rule, folder, is_claimed)

    def _folder(self, name: str) -> Path:
        return TABLES if name.startswith("table") else Path(self._plan.out)

    def _path(self, name: str) -> Path:
        return self._folder(name) / ".settings" / f"{name}.json"

    def _content(self, key: str) -> str | None:
        if key != "embedding_model":
            return self.digest(self._plan.files[key])
        name = resolve_model(self._plan.config.embedding_model)
        return name and model_identity(name)

    @plain_errors()
    def _digest(self, path: Path | str | None) -> str | None:
        if not (self._is_main and isinstance(path, Path)):
            return None
        self._seen[str(path)] = signature(path)
        return path_digest(path)

    def _stamp_rule(self, name: str, params: dict[str, Any]) -> None:
        content = params | self._used[name]
        # Only a crawl setting may touch the network: not a new release, nor an edit to the code.
        if self._is_main and name in step_modules() and name != "crawl":
            content |= {"code": code_digest(step_modules()[name]), "libraries": libraries()}
        self._inputs[name] = self.stamp(name, **content)

    def _peek(self) -> bool:
        """Read a new source's start, so that a mistake shows before any result is touched."""
        reading = {key: getattr(self._plan.config, key) for key in READING}
        source, known = [self._content("source"), reading], _read(self._path("labels"))
        if self._is_main and known.get("source") != source:
            known = {"source": source, "found": self._source.starts_labelled(reading)}
            self.stamp("labels", **known)
        return bool(known["found"])

    def _write(self) -> None:
        if not self._is_dry:
            for folder in sorted({self._source.folder, *(p.parents[1] for p in self._changed)}):
                guard.lock(folder)
            self._source.record(self._content("source"))
        while self._changed:
            write_json(*self._changed.popitem(), indent=1)
        write_json(Path(self._plan.seen), self._seen)
        if self._source.site:
            copy_crawl_config(self._plan.config.crawl, Path(self._plan.configfile))


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
