"""The normal form of a URL, and its components."""

import re
import string
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit, urlunsplit

from gistmill.errors import ConfigError

_DEFAULT_PORTS = {"http": 80, "https": 443}
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
#: Query parameters that identify the visitor rather than the page.
_TRACKING_PARAMETER = re.compile(
    r"(?:utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|mkt_tok|_ga|_gl|_hsenc"
    r"|_hsmi|phpsessid|jsessionid)(?:=|$)",
    re.IGNORECASE,
)
#: Most links have no default port, query, escape or dot segment, and so are normalized already.
_PLAIN_URL = re.compile(
    r"https?://[a-z\d.-]+(?::[1-5]\d{3,4}|:[6-9]\d{3})?(?:/(?!\.)[\w.~-]*)+", re.ASCII
)


def is_http_url(location: str) -> bool:
    return location[:8].lower().startswith(("http://", "https://"))


def normalize_url(url: str) -> str:
    """Return an http(s) URL without fragment, userinfo or tracking parameters, or "" if invalid."""
    return url if _PLAIN_URL.fullmatch(url) else _normalize_components(url)


@lru_cache(maxsize=1 << 12)
def _normalize_components(url: str) -> str:
    from w3lib.url import safe_url_string  # Deferred: searching normalizes no URL.

    try:
        parts = urlsplit(safe_url_string(url))
        host, port = parts.hostname, parts.port
    except ValueError:
        return ""
    if parts.scheme not in _DEFAULT_PORTS or not host:
        return ""
    netloc = f"[{host}]" if ":" in host else host
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        netloc += f":{port}"
    path = re.sub(r"(?i);jsessionid=[^/]*", "", re.sub(r"%\w\w", _normalize_escape, parts.path))
    query = remove_parameters(_TRACKING_PARAMETER, parts.query)
    return urlunsplit((parts.scheme, netloc, _remove_dot_segments(path), query, ""))


def normalize_document_url(url: str) -> str:
    """As `normalize_url`, but keep a fragment that is a client-side route, such as "#/install"."""
    normalized, fragment = normalize_url(url), url.partition("#")[2]
    return (
        f"{normalized}#{fragment}" if normalized and fragment.startswith(("/", "!")) else normalized
    )


def normalize_seed_url(user_input: str) -> str:
    """Return the normalized start URL. Raises ConfigError if it is invalid or has userinfo."""
    if re.match(r"\w+://[^/]*@", user_input):
        raise ConfigError("a start URL contains a password; set fetch.auth in the config instead")
    if not (url := normalize_url(user_input)):
        raise ConfigError(f"start URL {user_input.partition('?')[0]!r} is not a valid http(s) URL")
    return url


def normalize_user_url(user_input: str) -> str:
    """Return the URL under which an index stores `user_input`, which is a URL or a file path."""
    if is_http_url(user_input):
        return normalize_document_url(user_input) or user_input
    if "://" in user_input:
        return user_input.partition("#")[0]
    return Path(user_input).resolve().as_uri()


def get_root_url(path: Path, base_url: str) -> str:
    """Return the URL of the directory that is, or contains, `path`. It ends with a slash."""
    directory = path.resolve().parent if path.is_file() else path.resolve()
    return (normalize_url(base_url) if base_url else directory.as_uri()).removesuffix("/") + "/"


def get_index_page_alias(url: str) -> str:
    """Return a directory's URL with "index.html" appended, or the reverse, or else `url` itself."""
    if url.endswith("/"):
        return url + "index.html"
    return url.removesuffix("index.html") if url.endswith("/index.html") else url


def get_origin(url: str) -> str:
    """Return the scheme, host and port of a normalized URL."""
    return "/".join(url.split("/", 3)[:3])


def get_robots_url(url: str) -> str:
    return f"{get_origin(url)}/robots.txt"


def get_directory_url(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"


def remove_parameters(pattern: re.Pattern[str], query: str) -> str:
    """Return `query` without the `name=value` pairs that `pattern` matches."""
    return "&".join(pair for pair in query.split("&") if pair and not pattern.match(pair))


def _normalize_escape(match: re.Match[str]) -> str:
    """Decode an unreserved character, and upper-case any other escape (RFC 3986, 6.2.2)."""
    if not set(match[0][1:]) <= set(string.hexdigits):
        return match[0]
    character = chr(int(match[0][1:], 16))
    return character if character in _UNRESERVED else match[0].upper()


def _remove_dot_segments(path: str) -> str:
    segments = path.split("/")[1:]
    output: list[str] = []
    for segment in segments:
        if segment == "..":
            del output[-1:]
        elif segment != ".":
            output.append(segment)
    if segments and segments[-1] in (".", ".."):
        output.append("")
    return "/" + "/".join(output)
