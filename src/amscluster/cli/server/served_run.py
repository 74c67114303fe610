"""The run behind the server: its page, and the changes that the page asks for.

Every change is one transaction of the folder, as a command's is. The server keeps nothing that
the folder lacks, so it may be killed at any time.
"""

import gc
import os
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from werkzeug.datastructures import FileStorage

from amscluster.cli.following import add_documents
from amscluster.cli.server.snapshot import OutdatedError, Snapshot
from amscluster.cli.server.uploads import MAX_UPLOAD_BYTES, save_uploads
from amscluster.corpus.options import ReadOptions
from amscluster.report.correcting import correct, take_back
from amscluster.report.html.catalogue import CATALOGUE_FILE, basis_of, read_catalogue
from amscluster.report.html.run_page import render_report
from amscluster.run.edits.edit import Edit, Entry
from amscluster.run.edits.kinds import read_entry
from amscluster.run.edits.kinds.hide import as_documents
from amscluster.run.folder import RunFolder, changing, check_is_run, reading
from amscluster.run.model_folder import load_summary
from amscluster.run.new_documents import BatchCounts
from amscluster.run.results.overview import read_overview
from amscluster.util.errors import InputError
from amscluster.util.out_folder import EDITS_FILE, MANIFEST, held

_PLACE = "Not done"  # starts the message of a mistake in an entry
_PATIENCE = 20  # seconds to wait for another command; the page then asks again
_REMEMBERED = 16  # snapshots of each kind


class ServedRun:
    def __init__(self, folder: Path, moved_input: Path | None = None) -> None:
        check_is_run(folder)
        self.folder, self._moved_input = folder, moved_input
        self._turn = threading.RLock()
        self._latest: Snapshot | None = None
        self._page = "", b""  # with its version
        # A long review makes many snapshots, which must not push out that of another tab's page.
        self._shown = deque[Snapshot](maxlen=_REMEMBERED)
        self._recent = deque[Snapshot](maxlen=_REMEMBERED)

    def version(self) -> str:
        """A name for the folder's present state. Every change writes one of these files."""
        digest = xxhash.xxh3_64()
        for name in (MANIFEST, CATALOGUE_FILE, EDITS_FILE):
            with suppress(FileNotFoundError):
                file = (self.folder / name).stat()
                digest.update(f"{name} {file.st_ino} {file.st_mtime_ns} {file.st_size}".encode())
        return digest.hexdigest()

    def page(self) -> bytes:
        """The report, with the means to correct it."""
        if self._page[0] != self.version():
            with self._alone():
                now = self._now()
                served = {"version": now.version, "maxUpload": MAX_UPLOAD_BYTES, **_undoable(now)}
                overview, catalogue = read_overview(self.folder), read_catalogue(self.folder)
                self._shown.append(now)
                self._page = now.version, render_report(overview, catalogue, served=served)
        return self._page[1]

    def changes_since(self, version: str) -> dict[str, Any]:
        """What differs between an earlier page and the one that was served last."""
        return self._snapshot(version).changes_until(self._shown[-1])

    def edit(self, version: str, entries: Sequence[Entry]) -> dict[str, Any]:
        """Add entries to edits.yaml. `{"rows": [...]}` in one stands for those documents' ids.

        The answer has the new version, and tells whether others had changed the run before.
        """
        seen = self._snapshot(version)
        with self._changing() as now:
            with reading(self.folder) as opened:
                edits = [_edit_from(entry, seen, now, opened) for entry in entries]
            correct(self.folder, edits)
            return {"version": self._now().version, "was_current": seen.version == now.version}

    def undo(self, version: str) -> dict[str, Any]:
        """Take back the last entry of edits.yaml, if it is the one that the page showed."""
        seen = self._snapshot(version)
        with self._changing() as now:
            if [edit.key for edit in seen.edits] != [edit.key for edit in now.edits]:
                raise OutdatedError(("Other corrections have been made", "又有了其他更正"))
            take_back(self.folder)
            return {"version": self._now().version, "was_current": seen.version == now.version}

    def add(self, files: Sequence[FileStorage]) -> BatchCounts:
        with self._changing(), changing(self.folder) as opened:
            # What lies beside the staging folder is deleted with it, after a kill too.
            uploads = opened.staging.with_name("uploads")
            try:
                return add_documents(opened, save_uploads(files, uploads), ReadOptions())[0]
            except InputError as error:
                raise InputError(str(error).replace(f"{uploads}{os.sep}", "")) from None

    @contextmanager
    def reading(self, version: str | None = None) -> Iterator[RunFolder]:
        """The folder, which nothing changes meanwhile. It must be of that `version`, if given."""
        with self._alone(), reading(self.folder) as opened:
            if version not in (None, self.version()):
                raise OutdatedError
            yield opened

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with self._turn, held(self.folder, _PATIENCE):
            yield

    @contextmanager
    def _changing(self) -> Iterator[Snapshot]:
        with self._alone():
            yield self._now()
        gc.collect()  # the process has made collections rare, and this one lives long

    def _now(self) -> Snapshot:
        """The present snapshot. Outputs that do not show it are written again first."""
        if self._latest is None or self._latest.version != self.version():
            if not (latest := self._read()):
                correct(self.folder, [], self._moved_input)
                if not (latest := self._read()):
                    raise OutdatedError
            self._latest = latest
            self._recent.append(latest)
        return self._latest

    def _read(self) -> Snapshot | None:
        """None if the outputs are lost, of an earlier release, or older than edits.yaml."""
        version = self.version()
        try:
            read_overview(self.folder)
            basis = read_catalogue(self.folder)["basis"]
        except (FileNotFoundError, ValueError, KeyError):
            return None
        with reading(self.folder) as opened:
            edited, seed = opened.edited()[0], load_summary(opened.model).seed
            return Snapshot.of(edited, seed, version) if basis == basis_of(edited) else None

    def _snapshot(self, version: str) -> Snapshot:
        for snapshot in (*self._shown, *self._recent):
            if snapshot.version == version:
                return snapshot
        raise OutdatedError


def _edit_from(entry: Entry, seen: Snapshot, now: Snapshot, opened: RunFolder) -> Edit:
    """The edit that means today what the entry meant on its page."""

    def with_ids(key: str, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        rows = value.get("rows")
        if not isinstance(rows, list) or not all(
            type(row) is int and 0 <= row < len(seen.identities) for row in rows
        ):
            raise InputError("Expected the rows of some of the run's documents.")
        current = seen.rows_in(now)[np.array(rows, np.int64)]
        if (current < 0).any():
            raise OutdatedError(
                ("One of these documents has been revised or removed", "其中有文档已被修订或删除")
            )
        ids = (
            tuple(opened.archive.current().take(current, ["id"])["id"].to_pylist()) if rows else ()
        )
        return [*(as_documents(ids) if key == "hide" else ids)]

    edit = read_entry(_PLACE, {key: with_ids(key, value) for key, value in entry.items()})
    for target in edit.targets:
        seen.check_meaning(target.node, now)
    return edit


def _undoable(snapshot: Snapshot) -> dict[str, Any]:
    """The last edit, as much of it as the page needs to say what Undo would take back."""
    if not snapshot.edits:
        return {"last": None}
    edit = snapshot.edits[-1]
    return {"last": {"kind": edit.kind, "documents": len(edit.documents)}}
