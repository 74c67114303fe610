"""A real `amscluster open` process, and requests to it as its page makes them."""

import http.client
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import yaml


class Server:
    def __init__(self, process, address, folder):
        self.process, self.address, self.folder = process, address, folder
        parts = urlsplit(address)
        self.host, self.port, self.root = parts.netloc, parts.port, parts.path

    def send(self, path, body=None, method=None, **headers):
        """The status and the content. A path from / lacks the secret. None omits a header."""
        headers = {"Host": self.host, "Origin": body is not None and f"http://{self.host}"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(
                method or ("GET" if body is None else "POST"),
                path if path.startswith("/") else self.root + path,
                json.dumps(body).encode() if isinstance(body, dict) else body,
                {name: value for name, value in headers.items() if value},
            )
            response = connection.getresponse()
            self.headers = response.headers
            return response.status, response.read()
        finally:
            connection.close()

    def json(self, path, body=None, status=200):
        got, content = self.send(path, body)
        assert got == status, content
        return json.loads(content)

    def page_data(self):
        """Load the page, as a tab does, and give what its scripts get."""
        status, page = self.send("")
        assert status == 200, page
        return json.loads(re.search(rb'id="run">(.*?)</script>', page, re.DOTALL)[1])

    def tab(self):
        return self.page_data()["served"]["version"]

    def edit(self, version, *entries, status=200):
        return self.json("edits", {"version": version, "entries": entries}, status)

    def upload(self, *files):
        """Each file is its name and its content."""
        part = b'--cut\r\nContent-Disposition: form-data; name="files"; filename="%b"\r\n\r\n%b\r\n'
        body = b"".join(part % (name.encode(), content) for name, content in files) + b"--cut--\r\n"
        status, content = self.send(
            "documents", body, Content_Type="multipart/form-data; boundary=cut"
        )
        return status, json.loads(content)

    def entries(self):
        file = self.folder / "edits.yaml"
        return (file.exists() and yaml.safe_load(file.read_text("utf-8"))) or []


@contextmanager
def serving(folder, arguments=("--no-browser",), **options):
    command = [sys.executable, "-m", "amscluster", "open", folder, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        try:
            address = process.stdout.readline().decode().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", address)
            yield Server(process, address, folder)
        finally:
            process.kill()
