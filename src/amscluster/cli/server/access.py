"""Who may use the server: whoever has its address, and no other site that their browser shows.

The secret is the first step of every path. A cookie would not do, since browsers send a cookie to
every port of 127.0.0.1.
"""

import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.exceptions import Forbidden
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.utils import redirect

_REFUSAL = Forbidden(
    "Use the whole address that amscluster open printed. 请使用 amscluster open 显示的完整地址。"
)


class Access:
    """A WSGI application that passes permitted requests to `app`, and refuses all others."""

    def __init__(self, app: WSGIApplication, port: int) -> None:
        self._secret, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self._hosts = f"127.0.0.1:{port}", f"localhost:{port}"
        self._app = DispatcherMiddleware(_REFUSAL, {f"/{self._secret}": app})
        self._tickets = [ticket]
        self.address = f"http://127.0.0.1:{port}/{self._secret}/"
        # It leads to `address` once. Other users of the machine can read a browser's arguments.
        self.single_use_address = f"http://127.0.0.1:{port}/{ticket}/"

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self._handler(environ)(environ, start_response)

    def _handler(self, environ: WSGIEnvironment) -> WSGIApplication:
        host, origin = environ.get("HTTP_HOST"), environ.get("HTTP_ORIGIN")
        # Another site's name can be made to lead to this machine, and then it is the Host.
        if host not in self._hosts:
            return _REFUSAL
        is_reading = environ["REQUEST_METHOD"] in ("GET", "HEAD")
        if origin != f"http://{host}" and not (is_reading and origin is None):
            return _REFUSAL
        given = environ["PATH_INFO"].removeprefix("/").partition("/")[0].encode()
        if secrets.compare_digest(given, self._secret.encode()):
            return self._app
        if any(secrets.compare_digest(given, ticket.encode()) for ticket in self._tickets):
            self._tickets = []
            return redirect(self.address)
        return _REFUSAL
