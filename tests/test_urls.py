import random

import pytest

from gistmill.urls import (
    detect_endless_path,
    get_url_prefixes,
    is_same_site_redirect,
    normalize_url,
    strip_secrets,
)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("HTTP://Example.ORG:80", "http://example.org/"),
        ("https://me:pw@example.org:443/a/./b/../c#top", "https://example.org/a/c"),
        ("http://example.org/a/%2E%2e/%7eb%2fc", "http://example.org/~b%2Fc"),
        ("http://example.org/café ü", "http://example.org/caf%C3%A9%20%C3%BC"),
        ("http://bücher.example/", "http://xn--bcher-kva.example/"),
        ("http://example.org/?b=2&utm_source=x&a=1&fbclid=y", "http://example.org/?b=2&a=1"),
        ("http://example.org/a;jsessionid=F00?", "http://example.org/a"),
        ("http://[::1]:8000/", "http://[::1]:8000/"),
        ("javascript:alert(1)", ""),
        ("http://example.org:port/", ""),
    ],
)
def test_normalize_url_returns_the_canonical_form(url, expected):
    assert normalize_url(url) == expected


def test_normalize_url_is_idempotent():
    rng = random.Random(3)
    tokens = [*"/.?&=#@:;é \\[]", "..", "%2e", "%2F", "%25", "%zz", "a", "utm_x="]
    for _ in range(3000):
        url = normalize_url("http://h" + "".join(rng.choices(tokens, k=rng.randint(0, 8))))
        assert normalize_url(url) == url


def test_strip_secrets_removes_only_credential_parameters():
    url = "http://h/?id=7&apiKey=a&X-Amz-Signature=b&key=DOC-1&author=me&sid=0123456789abcdef"
    assert strip_secrets(url) == "http://h/?id=7&key=DOC-1&author=me"
    for url in ("http://h/?code=WIDGET-GREEN-02", "http://h/?pageToken=0123456789abcdef"):
        assert strip_secrets(url) == url


@pytest.mark.parametrize(
    ("redirect_chain", "expected_prefixes"),
    [
        ("http://h/docs/intro.html", "http://h/docs/"),
        ("http://h/docs http://h/docs/", "http://h/docs/"),
        ("http://h/ http://h/en/home", "http://h/"),
        ("http://h/old/ http://h/new/", "http://h/new/ http://h/old/"),
        ("http://h/d https://www.h/d https://www.h/d/", "http://h/d/ https://www.h/d/"),
    ],
)
def test_same_site_redirects_never_narrow_the_url_prefixes(redirect_chain, expected_prefixes):
    assert is_same_site_redirect(redirect_chain.split())
    assert get_url_prefixes(redirect_chain.split()) == tuple(expected_prefixes.split())


@pytest.mark.parametrize("target", ["https://docs.h/", "https://h:8443/", "http://h/"])
def test_a_redirect_to_another_host_or_port_or_to_http_is_not_same_site(target):
    assert not is_same_site_redirect(["https://h/", target])


def test_dates_and_short_segment_repeats_are_not_endless_paths():
    assert not detect_endless_path("http://h/1/1/1/1/1/docs/api/docs/api")
    assert detect_endless_path("http://h/" + "a/b/" * 4)


def test_a_url_is_normalized_alike_with_and_without_a_fragment():
    rng = random.Random(4)
    hosts = ["h", "a.b-c", "H", "h:80", "h:443", "h:8080", "h:08080", "h:65536", "1.2.3.4"]
    for _ in range(3000):
        path = "".join(rng.choices([*"/.~_-aZ9", "..", "/."], k=rng.randint(0, 6)))
        url = f"{rng.choice(['http', 'https'])}://{rng.choice(hosts)}/{path}"
        assert normalize_url(url) == normalize_url(f"{url}#top"), url
