"""Parse robots.txt as RFC 9309 specifies."""

import re

from protego import Protego

PRODUCT_TOKEN = "gistmill"
DISALLOWED_REASON = "disallowed by robots.txt"
#: The RFC requires at least 500 KiB to be parsed.
MAX_PARSED_BYTES = 1 << 20

_USER_AGENT_LINE = re.compile(r"(?im)^([ \t]*user[- ]?agent[ \t]*:[ \t]*)(\*|[a-z_-]+)[^#\n]*")
_ALLOW_INDEX_LINE = re.compile(r"(?im)^([ \t]*allow[ \t]*:.*/index\.html)(?![^\s#])")


def parse_robots_txt(body: bytes) -> Protego:
    """Return the rules in `body`, without two of Protego's departures from the RFC.

    Protego matches a user agent by substring, and lets "Allow: /index.html" allow its directory.
    """

    def normalize_agent(line: re.Match[str]) -> str:
        token = line[2].lower()
        return line[1] + (token if token in (PRODUCT_TOKEN, "*") else "another")

    text = "\n".join(body[:MAX_PARSED_BYTES].decode("utf-8-sig", errors="replace").splitlines())
    return Protego.parse(_ALLOW_INDEX_LINE.sub(r"\1*", _USER_AGENT_LINE.sub(normalize_agent, text)))
