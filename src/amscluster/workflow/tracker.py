"""Stamps: small files that hold what a rule depends on, and change only when that does.

As inputs they let Snakemake see a new setting, code or source, also when .snakemake/ is gone.
They are written when Snakemake first asks for one, since only then is it known whether it is about
to run jobs. A dry run, --dag or --summary gets copies, and leaves the real ones alone.
"""

import atexit
import copy
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from amscluster_crawler.config import CrawlConfig
from amscluster_crawler.storage.folder import pages_digest

from amscluster.corpus.digests import path_digest
from amscluster.topics.settings import model_identity, resolve_model
from amscluster.util.atomic import atomic, write_json
from amscluster.util.out_folder import check_closed
from amscluster.workflow import guard
from amscluster.workflow.config import READING
from amscluster.workflow.digests import code_versions
from amscluster.workflow.messages import plain_errors
from amscluster.workflow.plan import Plan
from amscluster.workflow.seen import signature
from amscluster.workflow.source import TABLES
from amscluster.workflow.steps import step_modules

Input = Callable[[Any], str]  # a function of the wildcards, as a rule takes it


class Tracker:
    @plain_errors()
    def __init__(self, workflow: Any, plan: Plan) -> None:
        self._plan, self._source = plan, plan.source
        # A cluster's nodes read the Snakefile too, but only run what they are told to.
        self.is_main = workflow.is_main_process
        # As a module, our `onstart` never runs; included, it may be replaced by the user's.
        self._is_embedded = len(workflow.included_stack) > 1
        self._outputs: list[tuple[Path, str]] = []  # each with the folder that it is locked by
        self._used: dict[str, dict[str, Any]] = {}  # by rule
        self._inputs: dict[str, Input] = {}  # by rule
        self._changed: dict[Path, Any] = {}
        self._seen: dict[str, str] = {}
        self._written: dict[Path, Path] = {}  # where each changed stamp is
        self._write = cache(self._write_stamps)
        self.digest = cache(self._digest)
        if self.is_main:
            self._source.check_folder(self.content("source"))
        self.is_labelled = bool(self._source.site) or self._peek()

    def of_variant(self, plan: Plan) -> "Tracker":
        """For the same rules in a variant's folder. This tracker writes its stamps."""
        variant = copy.copy(self)
        variant._plan, variant._used, variant._inputs = plan, {}, {}
        return variant

    def settings(self, rule: str, /, *files: str, **more: Any) -> Input:
        """The input that changes with a rule's params, its code, and the content of these files."""
        self._used[rule] = {key: self.content(key) for key in files} | more
        if self._inputs:  # a user's own rule, after ours: Snakemake alone tracks its params
            self._stamp_rule(rule, {})
        return lambda wildcards: self._inputs[rule](wildcards)

    def stamp(self, name: str, /, **content: Any) -> Input:
        """An input that changes with `content`."""
        path = self._path(name)
        # Compared as text, since the order of a mapping can matter.
        if self.is_main and not (path.exists() and json.dumps(_read(path)) == json.dumps(content)):
            self._changed[path] = content

        def written(wildcards: Any) -> str:
            self._write()
            return self._written.get(path, path).as_posix()

        return written

    def notes(self, wildcards: Any) -> list[str]:
        """An input of no file, for a rule that has no stamp but reads the plan's notes."""
        self._write()
        return []

    def stamped(self, name: str) -> dict[str, Any]:
        """What a stamp held when Snakemake started."""
        return _read(self._path(name))

    def lost_pages(self) -> Any:
        """Changes when the stored pages are not as the last crawl left them."""
        left = _read(self._source.folder / "crawled.json").get("pages")
        found = pages_digest(self._source.folder / "pages")
        return self.stamped("crawl").get("lost") if left in (None, found) else [left, found]

    @plain_errors()
    def record(self, rules: Any) -> None:
        """Check that no file of the user's is in the way, and bring the stamps up to date."""
        # A user of the module may have left some out.
        ours = {name: getattr(rules, name) for name in self._used if hasattr(rules, name)}
        for name, rule in ours.items():
            self._stamp_rule(name, {k: v for k, v in rule.params.items() if not callable(v)})
            self._outputs += [(self._folder(name), output) for output in rule.output]
        if self.is_main:
            for folder in (Path(self._plan.out), TABLES):
                guard.check_inputs(map(Path, self._seen), folder, ours.values())
            ran = self.stamped("ran").get("rules", [])
            ran += [n for n, rule in ours.items() if n not in ran and self._has_run(n, rule)]
            self.stamp("ran", rules=ran)

    @plain_errors()
    def start(self, jobs: Any) -> None:
        # Sources share the table study, so only a run with work to do there takes it.
        for job in jobs:
            guard.lock(self._folder(job.rule.name))
            for output in job.output:
                check_closed(Path(output))

    def _start_without_jobs(self) -> None:
        """Do what `start` does before it is known which jobs will run, and so for every output."""
        for folder, output in self._outputs:
            if not (files := list(guard.matches(output))):
                guard.lock(folder)
            for file in files:
                check_closed(file)

    def _has_run(self, name: str, rule: Any) -> bool:
        folder = self._folder(name)
        is_claimed = (
            (folder / "studies").exists() if folder == TABLES else self._source.is_recorded()
        )
        return guard.has_run(name, rule, folder, is_claimed)

    def _folder(self, name: str) -> Path:
        return TABLES if name.startswith("table") else Path(self._plan.out)

    def _path(self, name: str) -> Path:
        return self._folder(name) / guard.STAMPS / f"{name}.json"

    def content(self, key: str) -> str | None:
        """A digest of what the config names under this key."""
        if key != "embedding_model":
            return self.digest(self._plan.files[key])
        name = resolve_model(self._plan.config.embedding_model)
        return name and model_identity(name)

    @plain_errors()
    def _digest(self, path: Path | str | None) -> str | None:
        if not (self.is_main and isinstance(path, Path)):
            return None
        self._seen[str(path)] = signature(path)
        return path_digest(path)

    def _stamp_rule(self, name: str, params: dict[str, Any]) -> None:
        content = params | self._used[name]
        # Only a crawl setting may touch the network: not a new release, nor an edit to the code.
        if self.is_main and name in step_modules() and name != "crawl":
            content |= code_versions(step_modules()[name])
        self._inputs[name] = self.stamp(name, **content)

    def _peek(self) -> bool:
        """Read a new source's start, so that a mistake shows before any result is touched."""
        reading = {key: getattr(self._plan.config, key) for key in READING}
        source, known = [self.content("source"), reading], self.stamped("labels")
        if self.is_main and known.get("source") != source:
            known = {"source": source, "found": self._source.starts_labelled(reading)}
            self.stamp("labels", **known)
        return bool(known["found"])

    @plain_errors()
    def _write_stamps(self) -> None:
        if not self.is_main:
            return
        plan = self._plan
        if plan.runs_jobs:
            for folder in sorted({self._source.folder, *(p.parents[1] for p in self._changed)}):
                guard.lock(folder)
            if self._is_embedded:
                self._start_without_jobs()
            self._source.record(self.content("source"))
        else:
            self._written |= {path: Path(plan.note(path.as_posix())) for path in self._changed}
        write_json(Path(plan.note("seen.json")), self._seen)
        if self._source.site:
            _copy_crawl_config(plan.config.crawl, Path(plan.note("config.json")))
        for path, content in self._changed.items():
            write_json(self._written.get(path, path), content, indent=1)


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _copy_crawl_config(crawl: CrawlConfig, path: Path) -> None:
    """Write the crawl's settings for the jobs, since a listing's key must be on no command line.

    Only its owner can read the copy. One with a key lasts only as long as this process.
    """
    settings = {"crawl": crawl.model_dump(mode="json", exclude_unset=True)}
    with atomic(path) as scratch:
        scratch.touch(0o600)
        scratch.write_text(json.dumps(settings), "ascii")
    if any(site.secrets.any for site in crawl.sites.values()):
        atexit.register(path.absolute().unlink, missing_ok=True)  # Snakemake changes folder
