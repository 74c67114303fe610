"""What the page may ask of the server. Paths are below the secret, which `Access` has checked."""

import re
from io import BytesIO
from typing import Any

from flask import Flask, Response, abort, request, send_file
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError
from werkzeug.exceptions import HTTPException

from amscluster.cli.server.served_run import ServedRun
from amscluster.cli.server.snapshot import OutdatedError
from amscluster.report.html.catalogue import TEXTS_FOLDER
from amscluster.run.edits.edit import MAX_LISTED
from amscluster.util.errors import MISTAKES, describe_failure
from amscluster.util.language import Language
from amscluster.util.out_folder import BusyError

_MAX_JSON_BYTES = 5_000_000
_SHARD = re.compile(r"[0-9a-f-]{1,200}\.js")
_HEADERS = {
    "Cache-Control": "no-store",  # so that the browser keeps no copy of a removed document
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page has the rest of its policy
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class _FromPage(BaseModel):
    version: str  # of the run, as the page shows it


class _Edits(_FromPage):
    entries: list[dict[str, Any]] = Field(min_length=1, max_length=MAX_LISTED)


class _Review(_FromPage):
    waiting: list[NonNegativeInt] = []
    passed: list[NonNegativeInt] = []
    wants_more: bool = True


class _Download(BaseModel):
    language: Language = "en"


def create_app(run: ServedRun) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.name = "server"  # its log is not ours, which would show a fault without the traceback

    @app.get("/")
    @app.get("/report.html")
    def page() -> bytes:
        return run.page()

    @app.get(f"/{TEXTS_FOLDER}/<name>")
    def shard(name: str) -> Response:
        path = run.folder.resolve() / TEXTS_FOLDER / name
        if not (_SHARD.fullmatch(name) and path.resolve() == path and path.is_file()):
            abort(404)
        # Read at once, since Windows cannot replace a file that is open.
        return Response(path.read_bytes(), mimetype="text/javascript")

    @app.get("/version")
    def version() -> dict[str, Any]:
        return {"version": run.version()}

    @app.get("/changes")
    def changes() -> dict[str, Any]:
        return run.changes_since(request.args["since"])

    @app.post("/edits")
    def edit() -> dict[str, Any]:
        asked = _Edits.model_validate_json(_body())
        return run.edit(asked.version, asked.entries)

    @app.post("/undo")
    def undo() -> dict[str, Any]:
        return run.undo(_FromPage.model_validate_json(_body()).version)

    @app.post("/review")
    def review() -> dict[str, Any]:
        from amscluster.cli.server.questions import review_state  # which needs Numba

        asked = _Review.model_validate_json(_body())
        with run.reading(asked.version) as opened:
            edited = opened.edited()[0]
            if max(asked.waiting + asked.passed, default=0) >= len(edited.placed):
                abort(400)
            return review_state(edited, asked.waiting, asked.passed, asked.wants_more)

    @app.post("/documents")
    def add() -> dict[str, Any]:
        counts = run.add(request.files.getlist("files"))
        return {"kinds": counts.kinds, "in_the_future": counts.in_the_future}

    @app.get("/<any('brief.docx', 'workbook.xlsx'):name>")
    def download(name: str) -> Response:
        from amscluster.report.brief.file import write_brief
        from amscluster.report.workbook.export import write_workbook

        language = _Download.model_validate(request.args.to_dict()).language
        with run.reading() as opened:
            (edited, notes), path = opened.edited(), opened.staging / name
            if name == "brief.docx":
                write_brief(edited, path, language)
            else:
                write_workbook(edited, notes, path, language=language)
            return send_file(BytesIO(path.read_bytes()), as_attachment=True, download_name=name)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    for kind in (*MISTAKES, ValidationError, HTTPException):
        app.register_error_handler(kind, _failure)
    return app


def _body() -> bytes:
    request.max_content_length = _MAX_JSON_BYTES
    return request.get_data()


def _failure(error: Exception) -> Response | tuple[dict[str, Any], int]:
    """The page shows `error` in its language. A browser that asks for the page gets plain text."""
    message = describe_failure(error)
    words, status = (message, message), 400
    if isinstance(error, HTTPException):
        status = error.code or 400
    elif isinstance(error, OutdatedError):
        words, status = error.words, 409
    elif isinstance(error, BusyError):
        status = 503
    elif isinstance(error, OSError | MemoryError):
        status = 500
    if request.endpoint == "page":
        return Response(message, status, mimetype="text/plain")
    return {"error": words}, status
