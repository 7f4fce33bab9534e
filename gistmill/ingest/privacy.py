"""Decide whether a response is private, and remove its request's secrets from it."""

import fnmatch
import html
import re
import tomllib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from gistmill.page import Response
from gistmill.urls import normalize_url, split_secrets
from gistmill.urls.secrets import looks_random

#: A header or cookie with such a name is a secret. `X-Tenant` is a credential, but not a secret.
_SECRET_NAME = re.compile(r"auth|key|token|secret|sess|sid|pass|sign|credential|jwt", re.IGNORECASE)
#: Removing a shorter secret, or one that is a plain word, would corrupt ordinary text.
_DISTINCTIVE_SECRET = re.compile(r"(?=.*[\W\d_]).{6,}|.{16,}")


def has_credentials(request_headers: Mapping[str, str]) -> bool:
    return any(True for _ in _iter_credentials(request_headers))


def protect_response(response: Response, request_headers: Mapping[str, str]) -> Response:
    """Return `response` with a normalized URL, its `private` flag, and none of its secrets.

    It is private if its request had a credential in a header, in a cookie or in `response.url`.
    """
    url, secrets = split_secrets(normalize_url(response.url))
    if "@" in response.url and (parts := urlsplit(response.url)).username:
        secrets.append(unquote(parts.password or parts.username))
    if not (secrets or has_credentials(request_headers)):
        return response if url == response.url else replace(response, url=url)
    response = replace(response, url=url, private=True)
    return redact_secrets(response, [*secrets, *_iter_header_secrets(request_headers)])


def redact_secrets(response: Response, secrets: Iterable[str]) -> Response:
    """Return `response` without `secrets` in its body and headers, whether plain or encoded."""
    if not (distinctive := frozenset(filter(_DISTINCTIVE_SECRET.fullmatch, secrets))):
        return response
    pattern = _compile_secret_pattern(distinctive)
    headers = {
        name: pattern.sub(b"", value.encode(errors="replace")).decode(errors="replace")
        for name, value in response.headers.items()
    }
    return replace(response, body=pattern.sub(b"", response.body), headers=headers)


def _iter_credentials(request_headers: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield the name and value of each header and cookie that is a credential."""
    public_header, public_cookie = _load_public_names()
    for name, value in request_headers.items():
        if name.lower() == "cookie":
            cookies = (pair.strip().partition("=") for pair in value.split(";"))
            yield from ((k, v) for k, _, v in cookies if k and not public_cookie.match(k))
        elif not public_header.match(name):
            yield name, value


def _iter_header_secrets(request_headers: Mapping[str, str]) -> Iterator[str]:
    for name, value in _iter_credentials(request_headers):
        if _SECRET_NAME.search(name) or looks_random(value):
            scheme, _, token = value.rpartition(" ")
            yield unquote(token.strip('"'))
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    yield b64decode(token).decode().partition(":")[2]


@cache
def _load_public_names() -> tuple[re.Pattern[str], re.Pattern[str]]:
    lists = tomllib.loads(Path(__file__).with_name("credentials.toml").read_text("utf-8"))
    headers, cookies = (
        re.compile("|".join(map(fnmatch.translate, globs.split())), re.IGNORECASE)
        for globs in (lists.pop("headers"), " ".join(lists.values()))
    )
    return headers, cookies


@lru_cache(maxsize=64)
def _compile_secret_pattern(secrets: frozenset[str]) -> re.Pattern[bytes]:
    forms = [form for secret in secrets for form in _list_encodings(secret)]
    alternatives = ("".join(map(_match_escaped, form)) for form in sorted(forms, key=len)[::-1])
    return re.compile("|".join(alternatives).encode())


def _list_encodings(secret: str) -> list[str]:
    """Return `secret`, its hexadecimal and UTF-16 forms, and its base64 at each byte alignment."""
    data = secret.encode()
    forms = [secret, data.hex(), data.hex().upper(), "\0".join(secret)]
    for offset in range(3):
        encoded = b64encode(bytes(offset) + data).decode()
        # The first and last characters also depend on the adjacent bytes.
        core = encoded[-(-8 * offset // 6) : 8 * (offset + len(data)) // 6]
        forms += [core, core.replace("+", "-").replace("/", "_")]
    return [*forms, b64encode(data).decode()]


def _match_escaped(character: str) -> str:
    """Return a pattern for `character` as itself, or escaped for a URL, HTML or JSON."""
    code = ord(character)
    percent = "".join(f"%(?:25)?{byte:02x}" for byte in character.encode())
    literals = {character, html.escape(character), character.replace(" ", "+"), f"\\{character}"}
    escapes = rf"(?i:{percent}|&#0*{code};|&#x0*{code:x};|\\u{code:04x})"
    return f"(?:{escapes}|{'|'.join(map(re.escape, sorted(literals, key=len)[::-1]))})"
