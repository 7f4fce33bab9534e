"""Robots directives, from <meta> elements and from the X-Robots-Tag header."""

import re
from collections.abc import Mapping

#: The user agent names whose directives apply.
AGENT_NAMES = ("robots", "gistmill")
#: A directive with a value. "max-image-preview: none" is not the directive "none".
_VALUED_DIRECTIVE = re.compile(
    r"(?:max-snippet|max-(?:image|video)-preview|unavailable_after)\s*:\s*[^\s,;]*"
)
_AGENT_PREFIX = re.compile(r"(?:^|,)\s*([^\s,:]+)\s*:(?=\s*[a-z])")


def parse_directives(content: str) -> frozenset[str]:
    """Return the directives in `content` in lower case, with "none" expanded."""
    directives = frozenset(re.findall(rf"{_VALUED_DIRECTIVE.pattern}|[\w-]+", content.lower()))
    return directives - {"none"} | {"noindex", "nofollow"} if "none" in directives else directives


def parse_header_directives(headers: Mapping[str, str]) -> frozenset[str]:
    """Return the X-Robots-Tag directives for all user agents or for gistmill."""
    contents = []
    for line in headers.get("x-robots-tag", "").lower().splitlines():
        unprefixed, *prefixed = _AGENT_PREFIX.split(_VALUED_DIRECTIVE.sub("", line))
        pairs = zip(prefixed[::2], prefixed[1::2], strict=True)
        contents += [unprefixed, *(text for agent, text in pairs if agent in ("*", *AGENT_NAMES))]
    return parse_directives(",".join(contents))
