"""The Flask application: routes, security headers and error handlers."""

from threading import Thread

from flask import Flask, Response, abort, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from gistmill.config import Config
from gistmill.errors import ConfigError, GistmillError
from gistmill.search import Index
from gistmill.web import api
from gistmill.web.access import Access
from gistmill.web.login import install_login, is_public_request

#: Room to paste all but the very largest web pages.
MAX_PASTE_BYTES = 2 << 20
#: The API takes no body at all.
MAX_API_BYTES = 1 << 10

HEADERS = {
    # No page has a script, so crawled text could run none even if it got past the escaping.
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
}
#: Replacements for the framework's error descriptions.
EXPLANATIONS = {
    413: f"That is too much to send. The paste form takes {MAX_PASTE_BYTES >> 20} MiB.",
    500: "Something went wrong. The server's log has the details.",
}


def create_app(index: Index, config: Config, access: Access) -> Flask:
    app = Flask(__name__, static_folder=None if access.api_only else "static")
    limit = MAX_API_BYTES if access.api_only else MAX_PASTE_BYTES
    app.config.update(MAX_CONTENT_LENGTH=limit, MAX_FORM_MEMORY_SIZE=limit)
    app.register_blueprint(api.create_blueprint(index, access))
    if not access.api_only:
        _add_inspector(app, index, config)

    def build_error_response(status: int, message: str) -> Response:
        if access.api_only or request.path.startswith("/api/"):
            return make_response(jsonify(error=message), status)
        return make_response(render_template("error.html", status=status, message=message), status)

    @app.before_request
    def check_host() -> None:
        if not access.accepts_host(request.headers.get("Host", "")):
            message = "This server does not answer to that name. List it with --allow-host.\n"
            abort(Response(message, 400, mimetype="text/plain"))

    install_login(app, access)

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.errorhandler(HTTPException)
    def handle_http_error(error: HTTPException) -> Response:
        status = error.code or 500
        response = build_error_response(status, EXPLANATIONS.get(status, error.description or ""))
        response.allow.update(getattr(error, "valid_methods", None) or ())
        return response

    @app.errorhandler(GistmillError)
    def handle_gistmill_error(error: GistmillError) -> Response:
        if isinstance(error, ConfigError):
            return build_error_response(400, str(error))
        app.logger.error("%r", str(error))
        # The cause names a file or a server, so the public API does not show it.
        return build_error_response(
            503, "Search is unavailable." if is_public_request() else str(error)
        )

    return app


def _add_inspector(app: Flask, index: Index, config: Config) -> None:
    # Imported here, so that the API alone loads no plugin, no summarizer and no numpy.
    from gistmill.web.entry_views import EntryViews
    from gistmill.web.filters import FILTERS, replace_parameters
    from gistmill.web.index_scans import IndexScans
    from gistmill.web.list_views import ListViews
    from gistmill.web.restricted_pipeline import RestrictedPipeline
    from gistmill.web.status_view import render_status

    scans = IndexScans(index)
    list_views = ListViews(index, scans)
    entry_views = EntryViews(index, RestrictedPipeline(config), scans)
    Thread(target=scans.preload_results, daemon=True).start()
    app.add_url_rule("/", view_func=list_views.search)
    app.add_url_rule("/browse", view_func=list_views.browse)
    app.add_url_rule("/status", "status", lambda: render_status(index.store, scans))
    app.add_url_rule("/entry", view_func=entry_views.entry)
    app.add_url_rule("/compare", view_func=entry_views.compare)
    app.add_url_rule("/paste", view_func=entry_views.paste, methods=["GET", "POST"])
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(FILTERS)
    app.jinja_env.globals.update(replace_parameters=replace_parameters)
