"""The preview's HTTP server. It serves from memory, so no request can read the file system."""

import json
import mimetypes
import os
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from tallybook.course.discovery import NOT_FOUND_URL_PATH
from tallybook.serve.preview import Preview

_RELOAD_SCRIPT = b"".join((Path(__file__).parent / name).read_bytes() for name in ("view-state.js", "reload.js"))
_MIME_TYPES = mimetypes.MimeTypes()  # the built-in table: the Windows registry may map .js to text/plain
_DEFAULT_NOT_FOUND_PAGE = (
    b'<!doctype html><html lang="en"><title>No page</title><p>There is no page here. <a href="/">Home</a></p>'
)
_LONG_POLL_TIMEOUT_SECONDS = 20


class PreviewServer(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would let two servers share a port

    def __init__(self, port: int, preview: Preview) -> None:
        super().__init__(("127.0.0.1", port), _PreviewRequestHandler)
        self.preview = preview


class _PreviewRequestHandler(BaseHTTPRequestHandler):
    server: PreviewServer

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        url_path = unquote(path).removeprefix("/") or "index.html"
        preview = self.server.preview
        # Checking `Host` prevents DNS rebinding.
        if self.headers.get("Host", "localhost").partition(":")[0].lower() not in ("127.0.0.1", "localhost"):
            self._send_content(HTTPStatus.FORBIDDEN, "note.txt", b"Use 127.0.0.1 or localhost.")
        elif url_path == "__preview/reload.js":
            self._send_content(HTTPStatus.OK, url_path, _RELOAD_SCRIPT)
        elif url_path == "__preview/status.json":
            parameters = dict(parse_qsl(query))
            page_path, version = parameters.get("url_path", ""), parameters.get("version", "")
            digest = parameters.get("diagnostics_digest", "")
            status = preview.wait_for_reload_status(page_path, version, digest, _LONG_POLL_TIMEOUT_SECONDS)
            self._send_content(HTTPStatus.OK, url_path, json.dumps(status._asdict()).encode())
        else:
            content, version = preview.get_file(url_path)
            script = f'<script src="/__preview/reload.js" data-version="{version}"></script>'.encode()
            if content is None:
                page = preview.get_file(NOT_FOUND_URL_PATH)[0] or _DEFAULT_NOT_FOUND_PAGE
                self._send_content(HTTPStatus.NOT_FOUND, "missing.html", page + script)
            else:
                is_page = url_path.endswith(".html") and not url_path.startswith("files/")
                self._send_content(HTTPStatus.OK, url_path, content + script if is_page else content)

    do_HEAD = do_GET

    def _send_content(self, status: HTTPStatus, name: str, content: bytes) -> None:
        content_type, encoding = _MIME_TYPES.guess_type(name)
        content_type = content_type if content_type and not encoding else "application/octet-stream"
        charset = "; charset=utf-8" if content_type.startswith("text/") else ""
        with suppress(ConnectionError):  # the client has disconnected
            self.send_response(status)
            self.send_header("Content-Type", content_type + charset)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        """Disable the access log, which would obscure the diagnostics."""
