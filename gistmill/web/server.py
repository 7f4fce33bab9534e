"""The HTTP server."""

import logging
import socket
import sys

from flask import Flask
from waitress.server import create_server

from gistmill.errors import GistmillError
from gistmill.web.api import PATH

#: The longest query, in a script that takes nine bytes a character, with room for cookies.
MAX_HEADER_BYTES = 64 << 10
#: Seconds after which a silent connection is closed.
IDLE_TIMEOUT = 30
#: The number of open connections, and the file descriptors to reserve for everything else.
MAX_CONNECTIONS, RESERVED_DESCRIPTORS = 4000, 200


class Server:
    """Binds its port on construction, so that `url` accepts connections immediately."""

    def __init__(self, app: Flask, host: str, port: int) -> None:
        is_ipv6 = ":" in host
        try:
            family = socket.AF_INET6 if is_ipv6 else socket.AF_INET
            listener = socket.create_server((host, port), family=family)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (")[0]
            raise GistmillError(
                f"cannot listen on port {port} of {host}: {cause}; try another --port or --host"
            ) from None
        self.url = f"http://{f'[{host}]' if is_ipv6 else host}:{listener.getsockname()[1]}/"
        self.api_url = self.url + PATH.lstrip("/")
        self._server = create_server(
            app,
            sockets=[listener],
            ident="gistmill",
            connection_limit=_raise_connection_limit(),
            asyncore_use_poll=True,  # select() handles only 1,024 file descriptors.
            channel_timeout=IDLE_TIMEOUT,
            max_request_header_size=MAX_HEADER_BYTES,
            # A body that is only somewhat too large gets through to the app, which explains.
            max_request_body_size=4 * app.config["MAX_CONTENT_LENGTH"],
        )
        # It warns whenever a request has to wait for a thread.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)

    def run(self) -> None:
        """Serve requests until Ctrl+C."""
        self._server.run()


def _raise_connection_limit() -> int:
    """Raise the process's descriptor limit, and return the connections it allows."""
    if sys.platform == "win32":
        return 500  # Python's select() on Windows handles 512 sockets.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = MAX_CONNECTIONS + RESERVED_DESCRIPTORS
    limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
    if 0 <= soft < limit:
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
    return max(limit - RESERVED_DESCRIPTORS, limit // 2)
