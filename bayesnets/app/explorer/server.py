"""The server: on loopback, at an address that nobody else can guess, and for its own page only."""

import json
import re
import secrets
import socket
import threading
from collections.abc import Callable, Sequence
from html import escape
from importlib import resources
from typing import Any, Self, TypeAlias
from urllib.parse import parse_qsl

import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from bayesnets.core.errors import InvalidInput

Ask: TypeAlias = Callable[[Sequence[tuple[str, str]]], Any]

MAX_REQUEST_BYTES, MAX_PAIRS = 256_000, 4_000
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, as a tunnel may change it
_MEDIA = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Explorer:
    """A page that is served at `url` until `close`. In a notebook it shows itself."""

    def __init__(self, board: Any, ask: Ask, port: int) -> None:
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise InvalidInput(
                f"Cannot listen on port {port}: {error.strerror}. Choose another, or 0 for any."
            ) from None
        # Or a reply's body waits some 40 ms for its header to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # Every user of a machine can reach its loopback, and a full joint is the data itself.
        root = f"/{secrets.token_urlsafe(12)}/"
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}{root}"
        config = uvicorn.Config(
            _application(root, board, ask),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        self._listener, self._server = listener, uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Block until another thread closes the page, or until Ctrl-C."""
        while not self._server.should_exit and self._thread.is_alive():
            threading.Event().wait(0.2)  # a join that is interrupted marks the thread as ended

    def close(self) -> None:
        """Stop serving, and free the port."""
        self._server.should_exit = True
        self._thread.join()
        self._listener.close()  # uvicorn may not have got as far as taking it over

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Explorer at {self.url}>" if self._thread.is_alive() else "<Explorer, closed>"

    def _repr_html_(self) -> str:
        if not self._thread.is_alive():
            return escape(repr(self))
        return (
            f'<a href="{self.url}" target="_blank">Open the explorer in a tab</a>'
            f'<iframe src="{self.url}" title="Explorer" '
            'style="width:100%;height:640px;border:1px solid #8884"></iframe>'
        )


def _application(root: str, board: Any, ask: Ask) -> ASGIApp:
    # A request only picks from this mapping, so none can name a file.
    pages = {"board": (json.dumps(board).encode(), "application/json")}
    for file in resources.files(__package__).joinpath("static").iterdir():
        if media := _MEDIA.get(file.name.rpartition(".")[2]):
            pages[file.name.removesuffix("index.html")] = file.read_bytes(), media

    async def respond(request: Request) -> Response:
        host, path = request.headers.get("host", ""), request.scope["path"]
        own = f"http://{host}"
        if not _LOOPBACK.fullmatch(host) or request.headers.get("origin", own) != own:
            return PlainTextResponse("Only the explorer's own page may ask.", 403)
        if not secrets.compare_digest(path[: len(root)].encode(), root.encode()):
            return PlainTextResponse("Open the whole address that bayesnets gave you.", 403)
        name = path[len(root) :]
        if request.method == "GET" and name in pages:
            return Response(pages[name][0], media_type=pages[name][1])
        if request.method == "POST" and name == "beliefs":
            return await _beliefs(request, ask)
        return PlainTextResponse("There is no such page.", 404)

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await respond(Request(scope, receive))
        except ClientDisconnect:
            return
        response.headers.update(_HEADERS)
        await response(scope, receive, send)

    return application


async def _beliefs(request: Request, ask: Ask) -> Response:
    """The body is the evidence as the address holds it: `Class=3rd&Gender=female`."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES or body.count(b"&") >= MAX_PAIRS:
            limits = f"{MAX_REQUEST_BYTES:,} bytes or {MAX_PAIRS:,} states"
            return PlainTextResponse(f"The evidence is longer than {limits}. Clear some.", 413)
    pairs = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    return JSONResponse(await run_in_threadpool(ask, pairs))
