"""The default downloader, which takes a fraction of the CPU time of Scrapy's engine."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from copy import replace

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from gistmill.config import Fetch
from gistmill.crawler.fetch.downloader import (
    ACCEPT,
    INTERRUPTED_RESULT,
    MAX_HEADER_BYTES,
    OVERSIZED_RESULT,
    REFUSED_RESULT,
    UNVERIFIED_RESULT,
    FetchError,
    Request,
    build_network_error_result,
    build_timeout_result,
    decode_headers,
    get_user_agent,
)
from gistmill.crawler.fetch.resolver import DnsResolver
from gistmill.errors import Unreadable
from gistmill.page import Response
from gistmill.processors.decompression import ACCEPT_ENCODING, DamagedBodyError, decode_content
from gistmill.processors.limits import MAX_BYTES

MAX_HEADER_COUNT = 1000


class AiohttpDownloader:
    def __init__(self, session: aiohttp.ClientSession, limits: Fetch) -> None:
        self._session, self._timeout, self.concurrency = session, limits.timeout, limits.concurrency

    async def download(self, request: Request) -> Response:
        try:
            async with asyncio.timeout(self._timeout):
                return await self._send(request)
        except TimeoutError:
            raise FetchError(build_timeout_result(self._timeout), is_transient=True) from None
        except Unreadable:
            raise FetchError(OVERSIZED_RESULT) from None
        except aiohttp.ClientConnectorCertificateError:
            raise FetchError(UNVERIFIED_RESULT) from None
        except aiohttp.ClientPayloadError:
            raise FetchError(INTERRUPTED_RESULT, is_transient=True) from None
        except (aiohttp.ClientError, DamagedBodyError, OSError, ValueError) as error:
            is_refused = isinstance(error.__cause__, ConnectionRefusedError)
            result = REFUSED_RESULT if is_refused else build_network_error_result(error)
            raise FetchError(result, is_transient=True) from None

    async def _send(self, request: Request) -> Response:
        async with self._session.request(
            request.method,
            URL(request.url, encoded=True),
            headers=request.headers,
            data=request.body or None,
            allow_redirects=False,
        ) as reply:
            headers = decode_headers(reply.raw_headers)
            headers.pop("content-encoding", None)
            response = Response(request.url, b"", headers, reply.status)
            if not request.accepts_body(response):
                return response
            if (reply.content_length or 0) > MAX_BYTES:
                raise FetchError(OVERSIZED_RESULT)
            body = bytearray()
            async for chunk in reply.content.iter_any():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise FetchError(OVERSIZED_RESULT)
            encodings = ",".join(reply.headers.getall("Content-Encoding", ()))
            return replace(response, body=decode_content(bytes(body), encodings))


@asynccontextmanager
async def open_downloader(limits: Fetch, resolver: DnsResolver) -> AsyncIterator[AiohttpDownloader]:
    connector = aiohttp.TCPConnector(
        limit=0,
        ssl=ssl.create_default_context(),
        resolver=_PinnedResolver(resolver),
        use_dns_cache=False,
    )
    async with aiohttp.ClientSession(
        connector=connector,
        headers={
            "User-Agent": get_user_agent(limits),
            "Accept": ACCEPT,
            "Accept-Encoding": ACCEPT_ENCODING,
        },
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        # Its own decompression would accept a truncated stream.
        auto_decompress=False,
        max_line_size=MAX_HEADER_BYTES,
        max_field_size=MAX_HEADER_BYTES,
        max_headers=MAX_HEADER_COUNT,
    ) as session:
        yield AiohttpDownloader(session, limits)


class _PinnedResolver(AbstractResolver):
    """Gives only the addresses that have passed the private-address check."""

    def __init__(self, resolver: DnsResolver) -> None:
        self._resolver = resolver

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address[0],
                port=port,
                family=family,
                proto=protocol,
                flags=socket.AI_NUMERICHOST,
            )
            for family, _, protocol, _, address in self._resolver.getaddrinfo(host, port)
        ]

    async def close(self) -> None:
        """It holds no resources."""
