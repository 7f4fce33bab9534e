"""Credentials in a URL's query parameters."""

import re
from urllib.parse import unquote

#: Parameters whose value is a secret. Pagination tokens are not.
_SECRET_NAME = re.compile(
    r"(?!page|next|cursor|continu).*(?:token|secret|(?:api|access|auth|private|subscription)"
    r"[-_]?key(?:_?id)?|passw(?:or)?d|[-_]signature|credential)|pwd|jwt",
    re.IGNORECASE,
)
#: Parameters that often identify a page, as in `session=2019`, so their value must look random.
_AMBIGUOUS_NAME = re.compile(
    r".*session(?:_?id)?|signature|sig|pass|auth(?:orization)?|key|sid|code",
    re.IGNORECASE,
)
#: A number or a symbol, which identifies a page.
_SHORT_TOKEN = re.compile(r"token=(?:\d{1,5}|[A-Z]{1,5})")
_ALPHANUMERIC_RUN = re.compile(r"[A-Za-z0-9+/=]{12,}|[0-9a-f]{8}(?=-[0-9a-f]{4}-)")


def looks_random(value: str) -> bool:
    """Return whether `value` has a long run that mixes letters with digits, or letter cases."""
    return any(
        (re.search(r"\d", run) and not run.isdigit()) or len(re.findall("[a-z][A-Z]", run)) > 3
        for run in _ALPHANUMERIC_RUN.findall(value)
    )


def split_secrets(url: str) -> tuple[str, list[str]]:
    """Return `url` without its credential parameters, and their decoded values."""
    location, hash_sign, fragment = url.partition("#")
    address, _, query = location.partition("?")
    public_pairs, secrets = [], []
    for pair in query.split("&") if query else ():
        name, _, value = pair.partition("=")
        value = unquote(value)
        if (_SECRET_NAME.fullmatch(name) and value and not _SHORT_TOKEN.fullmatch(pair)) or (
            _AMBIGUOUS_NAME.fullmatch(name) and looks_random(value)
        ):
            secrets.append(value)
        else:
            public_pairs.append(pair)
    if not secrets:
        return url, []
    return (
        f"{address}?{'&'.join(public_pairs)}" if public_pairs else address
    ) + hash_sign + fragment, secrets


def strip_secrets(url: str) -> str:
    """Return `url` without its credential parameters."""
    return split_secrets(url)[0] if "?" in url else url
