"""Match URLs against globs, and against the URL prefixes of a crawl's seeds."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from urllib.parse import unquote, urlsplit

from gistmill.errors import ConfigError
from gistmill.urls.normalization import get_directory_url, get_index_page_alias, get_origin

#: Relative links on a catch-all route generate unbounded paths. Real paths stay below these limits.
MAX_URL_LENGTH = 2048
MAX_SEGMENTS = 40
MAX_SEGMENT_REPEATS = 3


def matches_glob(url: str, glob: str, root_urls: Sequence[str] = ()) -> bool:
    """Return whether `glob` matches the whole URL, percent-encoded or decoded.

    A glob that starts with "/" matches the path and query, also relative to each of `root_urls`.
    """
    subjects = [url]
    if glob.startswith("/"):
        roots = [get_origin(url) + "/", *root_urls]
        subjects = [url[len(root) - 1 :] for root in roots if url.startswith(root)]
    if glob.endswith(("index.html", "/")):
        subjects += [get_index_page_alias(subject) for subject in subjects]
    return any(
        fnmatchcase(subject, glob) or ("%" in subject and fnmatchcase(unquote(subject), glob))
        for subject in subjects
    )


def validate_glob(glob: str, key: str) -> None:
    """Raise ConfigError if `glob`, the value of the config `key`, can match no normalized URL."""
    literal = re.split(r"[*?\[]", glob)[0]
    schemes = ("http://", "https://", "file://", "/")
    if not glob or not any(literal.startswith(s) or s.startswith(literal) for s in schemes):
        expected = f'"/{glob}" for a path, or "*{glob}" for any URL that ends so'
    elif "#" in glob:
        expected = "no fragment, since URLs are stored without one"
    elif re.match(r"https?://[^/]*[A-Z]|http://[^/]*:80/|https://[^/]*:443/", literal):
        expected = "a lower-case host without the default port"
    elif re.fullmatch(r"https?://[^/*?]*", glob):
        expected = f'a path, as in "{glob}/*"'
    else:
        return
    raise ConfigError(f"{key} has the glob {glob!r}, which can match no URL; expected {expected}")


class Scope:
    """The URLs that a crawl may fetch."""

    def __init__(
        self,
        prefixes_by_seed: Mapping[str, Sequence[str]],
        allow: Sequence[str] = (),
        exclude: Sequence[str] = (),
        root_urls: Sequence[str] = (),
    ) -> None:
        self._allow, self._exclude, self._root_urls = allow, exclude, root_urls
        self._prefixes_by_origin: dict[str, list[tuple[str, str]]] = defaultdict(list)
        pairs = [(prefix, seed) for seed in prefixes_by_seed for prefix in prefixes_by_seed[seed]]
        for prefix, seed in sorted(pairs, key=lambda pair: -len(pair[0])):
            self._prefixes_by_origin[get_origin(prefix)].append((prefix, seed))

    def find_seed(self, url: str, referring_seed: str = "") -> str | None:
        """Return the seed with the longest prefix of `url`, or None if `url` is out of scope.

        A URL that only `allow` admits belongs to `referring_seed`.
        """
        for prefix, seed in self._prefixes_by_origin.get(get_origin(url), ()):
            if url.startswith(prefix):
                return seed
        globs = (glob for glob in self._allow if glob[0] != "/" or self.has_origin(url))
        return referring_seed if any(matches_glob(url, glob) for glob in globs) else None

    def has_origin(self, url: str) -> bool:
        return get_origin(url) in self._prefixes_by_origin

    def get_exclusion_reason(self, url: str) -> str:
        """Return a message that names the `exclude` glob matching `url`, or "" if none matches."""
        for glob in self._exclude:
            if matches_glob(url, glob, self._root_urls):
                return f"excluded by {glob}"
        return ""


def get_url_prefixes(
    redirect_chain: Sequence[str], outlinks: Sequence[str] = ()
) -> tuple[str, ...]:
    """Return the URL prefixes of a seed, given its redirect chain and final page's links."""
    paths = [urlsplit(url).path for url in redirect_chain]
    origin = get_origin(redirect_chain[-1])
    known_paths = [*paths, *(url[len(origin) :] for url in outlinks if get_origin(url) == origin)]
    # "/docs" is a directory if its redirects or its links lead below it.
    directories = {
        path + "/"
        if any(other.startswith(path + "/") for other in known_paths)
        else get_directory_url(path)
        for path in paths
    }
    outermost = [
        directory
        for directory in directories
        if not any(directory.startswith(other) for other in directories - {directory})
    ]
    return tuple(sorted({get_origin(url) + path for url in redirect_chain for path in outermost}))


def get_default_url_prefix(seed: str) -> str:
    """Return the URL prefix that is in a seed's scope regardless of its response."""
    address = seed.partition("?")[0]
    return address + "/" if re.search(r"/[^/.]+$", address) else get_directory_url(seed)


def is_same_site_redirect(redirect_chain: Sequence[str]) -> bool:
    """Return whether each redirect stays on its host, allowing for `www.` and an https upgrade."""
    for old, new in pairwise(map(urlsplit, redirect_chain)):
        hosts = {(url.hostname or "").removeprefix("www.") for url in (old, new)}
        is_upgrade = (old.scheme, new.scheme) == ("http", "https")
        if len(hosts) > 1 or not (is_upgrade or (old.scheme, old.port) == (new.scheme, new.port)):
            return False
    return True


def detect_endless_path(url: str) -> str:
    """Return a message that names the path limit that `url` exceeds, or "" if it exceeds none."""
    if len(url) > MAX_URL_LENGTH:
        return f"the URL is over {MAX_URL_LENGTH} characters long"
    segments = url.partition("?")[0].split("/")[3:]
    if len(segments) > MAX_SEGMENTS:
        return f"the path is over {MAX_SEGMENTS} segments long"
    segment_counts = Counter(segment for segment in segments if not segment.isdigit())
    if max(segment_counts.values(), default=0) > MAX_SEGMENT_REPEATS:
        return f"the path repeats a segment over {MAX_SEGMENT_REPEATS} times"
    return ""
