"""Show private entries only to a browser that has opened the link with the server's token."""

from hashlib import sha256
from urllib.parse import urlencode

from flask import Flask, Response, g, make_response, redirect, request

from gistmill.web.access import Access


def install_login(app: Flask, access: Access) -> None:
    # Cookies ignore the port, so each server needs its own name.
    cookie_name = f"gistmill-{sha256(access.token.encode()).hexdigest()[:8]}"

    @app.before_request
    def authenticate() -> Response | None:
        g.is_public = not access.is_token(request.cookies.get(cookie_name, ""))
        if not (request.url_rule and access.is_token(request.args.get("token", ""))):
            return None
        # Redirect, so that the token stays out of the history and out of the page's links.
        query = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
        response = make_response(redirect(request.path + (query and f"?{query}")))
        response.set_cookie(cookie_name, access.token, httponly=True, samesite="Lax")
        return response

    @app.after_request
    def prevent_caching(response: Response) -> Response:
        if not is_public_request():
            response.headers["Cache-Control"] = "private, no-store"
        return response


def is_public_request() -> bool:
    """Return whether the current request must not see private entries."""
    return bool(g.get("is_public", True))
