import asyncio
import socket
import ssl
from base64 import b64encode

import pytest
import trustme

from gistmill import open_index
from gistmill.crawler.fetch.resolver import DnsResolver
from tests.sites import build_html, build_redirect

SECRETS = {"TOKEN": "tok-81f3", "PASSWORD": "pw-77ab", "SESSION": "ses-29cd"}
CREDENTIALS_CONFIG = """
[fetch]
headers = { X-Api-Key = "${TOKEN}" }
cookies = { session = "${SESSION}" }
auth = "reader:${PASSWORD}"
"""


def test_credentials_are_sent_only_to_the_seed_origin_and_never_persisted(cli, serve):
    other_site = serve({"*": build_html("A public page.")})
    site = serve(
        {
            "/": build_html("The rota of tok-81f3.", "/out", "/a?s=ses-29cd"),
            "/out": build_redirect(other_site.url),
        }
    )
    result = cli.crawl(
        site.url, toml=f'allow = ["{other_site.url}*"]\n{CREDENTIALS_CONFIG}', env=SECRETS
    )
    basic_token = b64encode(b"reader:pw-77ab").decode()
    header_names = ("X-Api-Key", "Cookie", "Authorization")
    sent_headers = [
        {tuple(request.headers[name] for name in header_names) for request in server.requests}
        for server in (site, other_site)
    ]
    assert sent_headers == [
        {("tok-81f3", "session=ses-29cd", f"Basic {basic_token}")},
        {(None, None, None)},
    ]
    persisted_text = result.stderr + cli("export").stdout + cli("status").stdout
    persisted_text += "".join(
        file.read_text("latin-1") for file in cli.directory.rglob("*") if file.is_file()
    )
    assert not [secret for secret in (*SECRETS.values(), basic_token) if secret in persisted_text]
    with open_index(cli.index) as index:
        assert [hit.url for hit in index.search("rota OR page", public=True)] == [other_site.url]


def test_an_unset_variable_or_a_password_in_a_url_fails_before_any_request(cli, serve):
    site = serve()
    unset_variable_result = cli.crawl(site.url, toml=CREDENTIALS_CONFIG)
    inline_password_result = cli("crawl", site.url.replace("//", "//reader:pw-77ab@"))
    assert (unset_variable_result.status, inline_password_result.status, site.requests) == (
        2,
        2,
        [],
    )
    assert (
        "TOKEN" in unset_variable_result.stderr and "pw-77ab" not in inline_password_result.stderr
    )


def test_tls_is_verified_against_the_ca_bundle(cli, serve, downloader_toml):
    ca, tls_context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ca.issue_cert("127.0.0.1").configure_cert(tls_context)
    ca.cert_pem.write_to_path(cli.directory / "ca.pem")
    https_site = serve(
        {"/": build_html("Home.", "/a"), "/a": build_html("Page A.")}, tls=tls_context
    )
    untrusted_result = cli.crawl(https_site.url, toml=downloader_toml)
    assert (untrusted_result.status, https_site.requests) == (
        1,
        [],
    ) and "certificate" in untrusted_result.stderr
    http_site = serve({"/": build_redirect(https_site.url, 301)})
    toml = f'[fetch]\nca_bundle = "ca.pem"\n{downloader_toml}'
    assert cli.crawl(http_site.url, toml=toml).counts["indexed"] == 2


def test_requests_use_the_configured_proxy(cli, serve):
    site = serve()
    proxy = serve({site.url: build_html("Seen through the proxy.")})
    toml = f'[fetch]\nproxy = "http://me:${{PASSWORD}}@127.0.0.1:{proxy.port}"'
    assert cli.crawl(site.url, toml=toml, env=SECRETS).counts == {"indexed": 1}
    assert site.requests == []
    assert (
        proxy.requests[0].headers["Proxy-Authorization"]
        == f"Basic {b64encode(b'me:pw-77ab').decode()}"
    )


# Resolves every hostname to a loopback address, and classifies only that of public.test as public.
FAKE_RESOLVER_PLUGIN = """
import gistmill, ipaddress, socket
from gistmill.crawler.fetch import resolver

real_getaddrinfo = socket.getaddrinfo
socket.getaddrinfo = lambda host, *args, **options: real_getaddrinfo(
    "127.0.0.1" if host == "public.test" else "127.0.0.2", *args, **options
)
resolver.is_private = lambda address: str(address) != "127.0.0.1"

@gistmill.hookimpl
def crawl_finished():
    pass
"""


def test_a_crawl_from_a_public_seed_never_fetches_a_private_address(cli, serve):
    (cli.directory / "resolver.py").write_text(FAKE_RESOLVER_PLUGIN)
    site = serve()
    seed_url, intranet_url = (
        f"http://public.test:{site.port}/",
        f"http://intranet.test:{site.port}/",
    )
    site.update(
        {
            "/": build_html("Home.", intranet_url + "linked", "/hop"),
            "/hop": build_redirect(intranet_url + "hopped"),
        }
    )
    cli.crawl(seed_url, toml='plugins = ["resolver.py"]\nallow = ["*"]')
    assert list(cli.entries()) == [seed_url]
    for path in ("linked", "hopped"):
        assert "private address" in cli.get_record(intranet_url + path).reason


@pytest.mark.parametrize(
    "private_address",
    ["127.0.0.1", "10.1.2.3", "169.254.1.1", "100.64.0.1", "::1", "::ffff:10.0.0.1"],
)
def test_the_private_address_check_caches_the_first_dns_lookup(monkeypatch, private_address):
    dns_responses = {
        "seed.test": ["8.8.8.8", private_address],
        "intranet.test": [private_address, "8.8.8.8"],
    }
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *_: [(0, 0, 0, "", (dns_responses[host].pop(0), 0))]
    )

    async def check_url_pairs():
        resolver, seed_url, intranet_url = (
            DnsResolver(),
            "http://seed.test/",
            "http://intranet.test/",
        )
        pairs = [
            (intranet_url, seed_url),
            (intranet_url, seed_url),
            (seed_url, seed_url),
            (intranet_url, intranet_url),
        ]
        return [await resolver.authorize(*pair) for pair in pairs]

    assert asyncio.run(check_url_pairs()) == [False, False, True, True]
