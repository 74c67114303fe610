"""Drives the system's Firefox. Playwright drives only its own build, so: Marionette."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "intl.accept_languages": "en",
}
ESCAPE = "\ue00c"


def eventually(check):
    deadline = time.monotonic() + 60
    while not (found := check()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.do("NewSession", timeouts={"implicit": 20_000})

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def do(self, command, **arguments):
        message = json.dumps([0, 0, f"WebDriver:{command}", arguments]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        assert not error, error["message"]
        return result.get("value")

    def on(self, selector, command, **arguments):
        (element,) = self.do("FindElement", using="css selector", value=selector).values()
        self.do(f"Element{command}", id=element, **arguments)

    def shows(self, selector, text):
        script = "return document.querySelector(arguments[0])?.textContent"
        eventually(lambda: self.do("ExecuteScript", script=script, args=[selector]) == text)


@contextmanager
def started_firefox(tmp_path):
    if not (executable := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not installed")
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    preferences = PREFERENCES | downloads | {"browser.download.alwaysOpenPanel": False}
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in preferences.items())
    (tmp_path / "user.js").write_text("\n".join(lines))
    command = [executable, "--headless", "--marionette", "--no-remote", "--profile", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            file = tmp_path / "MarionetteActivePort"
            port = int(eventually(lambda: file.exists() and file.read_text()))
            with socket.create_connection(("127.0.0.1", port), 60) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.kill()
