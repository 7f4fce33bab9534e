"""DNS lookups, and the check that a crawl from a public seed never reaches a private address."""

import asyncio
import socket
import time
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address

#: The seconds for which a lookup is cached. The system resolver does not report the real TTL.
DNS_TTL = 60


class DnsResolver:
    def __init__(self) -> None:
        self._cache: dict[str, tuple[float, list[Address]]] = {}
        #: The addresses that last passed the check, by host. Connections use only these.
        self._checked: dict[str, list[Address]] = {}
        #: Decided by a seed's first lookup, so that DNS rebinding cannot make it private later.
        self._is_private_by_seed: dict[str, bool] = {}

    async def resolve(self, url: str) -> list[Address]:
        """Return the addresses of the URL's host, or [] if the lookup fails."""
        host = urlsplit(url).hostname or ""
        if host not in self._cache or self._cache[host][0] < time.monotonic():
            try:
                infos = await asyncio.to_thread(
                    socket.getaddrinfo, host, None, 0, socket.SOCK_STREAM
                )
            except OSError, UnicodeError:
                return []
            self._cache[host] = time.monotonic() + DNS_TTL, [ip_address(i[4][0]) for i in infos]
        return self._cache[host][1]

    async def authorize(self, url: str, seed: str) -> bool:
        """Return whether a crawl from `seed` may connect to `url`, and if so pin its addresses."""
        if seed not in self._is_private_by_seed and (addresses := await self.resolve(seed)):
            self._is_private_by_seed.setdefault(seed, any(map(is_private, addresses)))
        addresses = await self.resolve(url)
        if any(map(is_private, addresses)) and not self._is_private_by_seed.get(seed):
            return False
        if addresses:
            self._checked[urlsplit(url).hostname or ""] = addresses
        return True

    def getaddrinfo(self, host: Any, port: Any, *arguments: int, **hints: int) -> list[Any]:
        """As `socket.getaddrinfo`, but a host that was authorized yields its pinned addresses."""
        if host not in self._checked:  # It is a proxy.
            return socket.getaddrinfo(host, port, *arguments, **hints)
        return [
            (socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (str(address), port))
            if address.version == 4
            else (
                socket.AF_INET6,
                socket.SOCK_STREAM,
                socket.IPPROTO_TCP,
                "",
                (str(address), port, 0, 0),
            )
            for address in self._checked[host]
        ]


def is_private(address: Address) -> bool:
    return not (getattr(address, "ipv4_mapped", None) or address).is_global
