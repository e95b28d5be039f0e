"""Serves the page to this machine alone, under an address that can't be guessed."""

import json
import secrets
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import PurePath
from typing import Annotated, Any

import cv2
import numpy as np
from pydantic import BaseModel, Field, ValidationError

from reid_ros.calibration.clicks import Clicks, Pixel
from reid_ros.calibration.workbench import Workbench
from reid_ros.errors import InputError, invalid

_LOOPBACK = "127.0.0.1"
_MAX_BODY_BYTES = 2_000_000
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
Reply = tuple[str, bytes]
_Side = Annotated[int, Field(ge=1, le=4096)]


class _SaveRequest(BaseModel):
    revision: int


class _OverlayRequest(BaseModel):
    cameras: set[str]
    window: tuple[Pixel, Pixel]
    size: tuple[_Side, _Side]


class PageServer(ThreadingHTTPServer):
    def __init__(self, bench: Workbench, port: int = 0) -> None:
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise InputError(
                f"port {port}: {error.strerror}. Choose another with --port."
            ) from None
        self.token = secrets.token_urlsafe(16)
        self.url = f"http://{_LOOPBACK}:{self.server_port}/{self.token}/"
        self.lock = threading.Lock()
        self._bench = bench
        self._files: dict[str, Reply] = {
            file.name: (_TYPES[suffix], file.read_bytes())
            for file in files("reid_ros.calibration").joinpath("page").iterdir()
            if (suffix := PurePath(file.name).suffix) in _TYPES
        }
        self._files |= {"": self._files["index.html"], "map": ("image/jpeg", bench.map.jpeg)}
        for index, picture in enumerate(bench.pictures.values()):
            jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 95])[1]
            self._files[f"picture/{index}"] = "image/jpeg", jpeg.tobytes()

    def reply(self, method: str, route: str, body: bytes) -> Reply | None:
        match method, route:
            case "GET", "state":
                return _json(self._bench.state())
            case "GET", _:
                return self._files.get(route)
            case "POST", "clicks":
                return _json(self._bench.update(Clicks.model_validate_json(body)))
            case "POST", "save":
                return _json(self._bench.save(_SaveRequest.model_validate_json(body).revision))
            case "POST", "overlay":
                asked = _OverlayRequest.model_validate_json(body)
                laid = self._bench.overlay(
                    sorted(asked.cameras), np.array(asked.window), asked.size
                )
                png = cv2.imencode(".png", laid, [cv2.IMWRITE_PNG_COMPRESSION, 0])[1]
                return "image/png", png.tobytes()
        return None


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 30

    def do_GET(self) -> None:
        # A browser drops the requests that it no longer needs.
        with suppress(ConnectionError):
            status, (kind, content) = self._answer()
            self.send_response(status)
            for name, value in (_HEADERS | {"Content-Type": kind}).items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def do_POST(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are no news, and their paths hold the token."""

    def _answer(self) -> tuple[HTTPStatus, Reply]:
        host, length = self.headers.get("Host", ""), self.headers.get("Content-Length", "0")
        token, slash, route = self.path.removeprefix("/").partition("/")
        # Any port will do, since an SSH tunnel may have changed it.
        if not (
            host.partition(":")[0] in (_LOOPBACK, "localhost")
            and self.headers.get("Origin") in (None, f"http://{host}")
            and secrets.compare_digest(token.encode(), self.server.token.encode())
            and slash
        ):
            return HTTPStatus.FORBIDDEN, _text("Open the whole address that the command printed.")
        if not length.isdecimal() or int(length) > _MAX_BODY_BYTES:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, _text("The request is too large.")
        body = self.rfile.read(int(length))
        try:
            with self.server.lock:
                reply = self.server.reply(self.command, route, body)
        except ValidationError as error:
            return HTTPStatus.BAD_REQUEST, _text(str(invalid("the request", error)))
        except InputError as error:
            return HTTPStatus.CONFLICT, _text(str(error))
        return (HTTPStatus.OK, reply) if reply else (HTTPStatus.NOT_FOUND, _text("Not found."))


def _json(content: object) -> Reply:
    return "application/json", json.dumps(content).encode()


def _text(message: str) -> Reply:
    return "text/plain; charset=utf-8", message.encode(errors="replace")
