"""The JSON search API, for a site's own search box."""

from pathlib import Path
from typing import Any

from flask import Blueprint, Response, request, send_file

from gistmill.errors import ConfigError
from gistmill.search import Hit, Index
from gistmill.urls import is_http_url
from gistmill.web.access import Access
from gistmill.web.login import is_public_request
from gistmill.web.parameters import MAX_HITS, get_integer_parameter

PATH = "/api/search"
SEARCH_BOX_PATH = "/search-box.js"
DEFAULT_LIMIT = 10
#: Each hit's page is unpacked to find its snippet.
MAX_LIMIT = 50
#: Longer than a pasted sentence, and short enough to bound the cost of an anonymous query.
MAX_QUERY_CHARS = 300


def create_blueprint(index: Index, access: Access) -> Blueprint:
    api = Blueprint("api", __name__)

    @api.get(PATH)
    def search() -> dict[str, Any]:
        query = request.args.get("q", "")
        if len(query) > MAX_QUERY_CHARS:
            raise ConfigError(f"q has {len(query)} characters; the limit is {MAX_QUERY_CHARS}")
        offset = get_integer_parameter("offset", 0, 0, MAX_HITS - 1)
        limit = min(get_integer_parameter("limit", DEFAULT_LIMIT, 1, MAX_LIMIT), MAX_HITS - offset)
        prefer_lang = request.args.get("prefer_lang")
        hits = index.search(
            query, limit, offset, public=is_public_request(), prefer_lang=prefer_lang
        )
        return {
            "query": query,
            "hits": list(map(_as_dict, hits)),
            "next_offset": offset + limit if hits.more and offset + limit < MAX_HITS else None,
            "closest": hits.closest,
            "suggestion": hits.suggestion,
        }

    @api.get(SEARCH_BOX_PATH)
    def search_box() -> Response:
        response = send_file(
            Path(__file__).with_name("static") / "search-box.js", "text/javascript", max_age=3600
        )
        response.headers["Cross-Origin-Resource-Policy"] = "cross-origin"
        return response

    @api.after_request
    def add_cors_headers(response: Response) -> Response:
        response.vary.add("Origin")
        if request.origin and access.allows_origin(request.origin):
            response.access_control_allow_origin = request.origin
        return response

    return api


def _as_dict(hit: Hit) -> dict[str, Any]:
    """Add `link`, which is safe in an href. An imported `url` can have any scheme."""
    return hit.as_dict() | {"link": hit.link if is_http_url(hit.url) else None}
