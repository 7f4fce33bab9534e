"""Access control: the accepted hosts and origins, and what they may read."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Self

from gistmill.errors import ConfigError
from gistmill.urls import get_origin, normalize_url

#: A name or a bracketed IPv6 address, and perhaps a port.
_HOST = re.compile(r"(?:([\w.-]+?)\.?|\[([0-9a-f:.]+)\])(?::\d+)?")


@dataclass(frozen=True, slots=True)
class Access:
    api_only: bool = False
    #: Whether it listens off loopback, or has a public name that a proxy passes on.
    is_published: bool = False
    names: frozenset[str] = frozenset()
    #: The origins that CORS allows. "*" allows all.
    origins: frozenset[str] = frozenset()
    #: The secret in the login link. No header distinguishes a local request from a proxied one.
    token: str = field(default_factory=secrets.token_urlsafe, repr=False)

    @classmethod
    def from_options(
        cls,
        host: str,
        names: Iterable[str] = (),
        origins: Iterable[str] = (),
        api_only: bool | None = None,
    ) -> Self:
        """Return the policy for a server bound to `host`. A published one is API-only."""
        public_names = set(map(_validate_host_name, names))
        is_published = bool(public_names) or not _is_loopback(host)
        return cls(
            api_only=is_published if api_only is None else api_only,
            is_published=is_published,
            names=frozenset({host.lower(), *public_names} - {""}),
            origins=frozenset(map(_validate_origin, origins)),
        )

    def is_token(self, value: str) -> bool:
        """Return whether `value` grants access to private entries."""
        return not self.api_only and secrets.compare_digest(value.encode(), self.token.encode())

    def accepts_host(self, host_header: str) -> bool:
        """Return whether to serve `host_header`. This prevents DNS rebinding."""
        name = _parse_host_name(host_header)
        return name in self.names or _is_loopback(name) or (self.is_published and _is_address(name))

    def allows_origin(self, origin: str) -> bool:
        return origin in self.origins or "*" in self.origins


def _parse_host_name(host: str) -> str:
    match = _HOST.fullmatch(host.lower())
    return match[1] or match[2] if match else ""


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _is_loopback(name: str) -> bool:
    return ip_address(name).is_loopback if _is_address(name) else name.lower() == "localhost"


def _validate_host_name(user_input: str) -> str:
    if not _parse_host_name(user_input) or not (url := normalize_url(f"http://{user_input}")):
        raise ConfigError(
            f"--allow-host takes a name such as search.example.org, not {user_input!r}"
        )
    return _parse_host_name(url.split("/")[2])


def _validate_origin(user_input: str) -> str:
    if user_input == "*":
        return user_input
    url = normalize_url(user_input)
    if not url or url != get_origin(url) + "/" or "*" in url:
        raise ConfigError(
            f"--allow-origin is {user_input!r}; expected an origin such as https://example.org"
        )
    return get_origin(url)
