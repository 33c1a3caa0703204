"""Serves the page. All data needs a token, which only the terminal that started the review is shown.

The token travels in a header. So no other site can send it along, as it could a cookie, and no other user of
the machine can guess it.
"""

import secrets
import socket
import threading
from collections.abc import Callable, Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import msgspec

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.review.desk import Answer, Desk, Filters
from tailsieve.worker.review.preview import preview_training

_PAGE = Path(__file__).with_name("page")
_FILES = {
    "/": ("index.html", "text/html"),
    "/review.js": ("review.js", "text/javascript"),
    "/review.css": ("review.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_LONGEST_BODY = 16_384


class _Request(Filters):
    id: int = -1
    answer: Answer = "skip"


class ReviewServer(ThreadingHTTPServer):
    def __init__(self, host: str, port: int) -> None:
        """It takes its port at once, and serves when it has a desk."""
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise TailsieveError(
                f"Cannot listen on {host}:{port} ({error.strerror}). Give another --port."
            ) from error
        self.token, self.actions = secrets.token_urlsafe(24), dict[str, Callable[[_Request], Any]]()
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.server_address[1]}/#{self.token}"

    def take(self, desk: Desk, commands: Sequence[str]) -> None:
        lock, training = threading.Lock(), threading.Lock()

        def then_view(step: Callable[[_Request], None]) -> Callable[[_Request], Any]:
            def act(request: _Request) -> Any:
                with lock:
                    step(request)
                    return desk.view(request)

            return act

        def preview(_: _Request) -> Any:
            with training:
                return {"changes": preview_training(desk, list(desk.labels.rows))}

        self.actions = {
            "/api/overview": lambda _: desk.overview() | {"commands": commands},
            "/api/next": then_view(lambda _: None),
            "/api/answer": then_view(lambda request: desk.answer(request.id, request.answer)),
            "/api/undo": then_view(lambda _: desk.undo()),
            "/api/preview": preview,
        }


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30
    disable_nagle_algorithm = True

    def log_message(self, *_: Any) -> None:
        """The terminal keeps the address in view."""

    def _send(self, status: HTTPStatus, body: bytes, kind: str = "application/json") -> None:
        self.send_response(status)
        for name, value in (
            _HEADERS | {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": len(body)}
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._send(status, msgspec.json.encode({"error": message}))

    def do_GET(self) -> None:
        if self.path not in _FILES:
            return self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")
        name, kind = _FILES[self.path]
        return self._send(HTTPStatus.OK, (_PAGE / name).read_bytes(), kind)

    def do_POST(self) -> None:
        given, size = self.headers.get("Authorization", ""), self.headers.get("Content-Length", "")
        if not secrets.compare_digest(given.encode(), f"Bearer {self.server.token}".encode()):
            return self._refuse(
                HTTPStatus.FORBIDDEN, "Open the whole address that `tailsieve review` printed."
            )
        if self.path not in self.server.actions or not size.isdecimal() or int(size) > _LONGEST_BODY:
            return self._refuse(HTTPStatus.BAD_REQUEST, "There is no such request.")
        try:
            request = msgspec.json.decode(self.rfile.read(int(size)), type=_Request)
            answer = self.server.actions[self.path](request)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            return self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except (TailsieveError, OSError) as error:
            return self._refuse(HTTPStatus.CONFLICT, str(error))
        return self._send(HTTPStatus.OK, msgspec.json.encode(answer))
