"""Serving the viewer to this machine alone, and its data to its own pages alone."""

import re
import socket

from aiohttp import web
from aiohttp.typedefs import Handler

from spasm_hub.common.background_loop import BackgroundLoop
from spasm_hub.common.errors import SpasmError

LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(7860, 7960)
# Any port, since ssh may forward another one to ours.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # So that Back shows the labels as they are now.
}


@web.middleware
async def own_pages_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Another site may link to a page, and do nothing else."""
    headers = request.headers
    # A web page could point its own host name at 127.0.0.1, and then read the dataset.
    if not _OWN_HOST.fullmatch(host := headers.get("Host", "")):
        raise web.HTTPForbidden(text=f"The viewer answers only as {LOOPBACK} or localhost.")
    if request.method in ("GET", "HEAD"):
        is_foreign = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        is_allowed = not is_foreign or headers.get("Sec-Fetch-Dest") == "document"
    else:
        is_allowed = headers.get("Origin") == f"http://{host}"
    if not is_allowed:
        raise web.HTTPForbidden(text="Only the viewer's own pages may ask for this.")
    response = await handler(request)
    response.headers.update(_HEADERS)
    return response


class Server:
    """It answers at `url` from a thread of its own, until it is closed."""

    def __init__(self, app: web.Application, port: int | None = None) -> None:
        listener = _listen(port)
        self.url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        self._loop = BackgroundLoop("spasm-hub-viewer")
        self._loop.submit(self._start(listener)).result()

    def close(self) -> None:
        self._loop.submit(self._runner.cleanup()).result()
        self._loop.stop()

    async def _start(self, listener: socket.socket) -> None:
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()


def _listen(port: int | None) -> socket.socket:
    for candidate in USUAL_PORTS if port is None else [port]:
        try:
            return socket.create_server((LOOPBACK, candidate))
        except OSError, OverflowError:
            continue
    wanted = f"any port from {USUAL_PORTS[0]}" if port is None else f"port {port}"
    raise SpasmError(f"Cannot listen on {wanted}. Choose a free one with --port.")
