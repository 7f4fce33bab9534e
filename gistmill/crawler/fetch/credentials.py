"""A config's headers, cookies and password, and the only origins that receive them."""

import re
from base64 import b64encode
from collections.abc import Mapping
from urllib.parse import urlsplit
from urllib.request import getproxies

from gistmill.config import Config, Fetch
from gistmill.config.variables import expand_variables
from gistmill.errors import ConfigError
from gistmill.ingest.privacy import has_credentials
from gistmill.urls import get_origin, normalize_url


def has_proxy(fetch: Fetch) -> bool:
    return bool(expand_variables(fetch.proxy) or getproxies().keys() & {"http", "https"})


class Credentials:
    def __init__(self, config: Config) -> None:
        fetch = config.fetch
        headers = {name: expand_variables(value) for name, value in fetch.headers.items()}
        if fetch.cookies:
            pairs = (f"{name}={expand_variables(value)}" for name, value in fetch.cookies.items())
            headers["Cookie"] = "; ".join(pairs)
        if fetch.auth:
            if ":" not in (pair := expand_variables(fetch.auth)):
                raise ConfigError('fetch.auth has no colon; expected "user:${PASSWORD}"')
            headers["Authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
        for name, value in headers.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not value.isprintable():
                raise ConfigError(f"the header {name!r} contains a character that is not allowed")
        self.has_proxy = has_proxy(config.fetch)
        self.is_configured = has_credentials(headers)
        self._headers = headers
        self._origins = {get_origin(normalize_url(url)) for url in config.credential_urls}
        # The same host over TLS is the same site.
        default_port_urls = [url for url in map(urlsplit, self._origins) if not url.port]
        self._origins |= {f"https://{url.netloc}" for url in default_port_urls}

    def get_headers(self, url: str) -> Mapping[str, str]:
        return self._headers if get_origin(url) in self._origins else {}

    def are_sent_to(self, url: str) -> bool:
        return self.is_configured and get_origin(url) in self._origins
