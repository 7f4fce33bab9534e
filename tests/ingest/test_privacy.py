from base64 import b64encode
from html import escape
from urllib.parse import quote

import pytest

from gistmill.ingest.privacy import protect_response
from gistmill.page import Response

URL, SECRET = "https://example.org/a", "s3cr3t/k&y+0123456789"


@pytest.mark.parametrize(
    ("url", "request_headers", "expected_private"),
    [
        (URL, {"Accept": "*/*", "User-Agent": "bot", "Referer": URL}, False),
        (URL, {"Cookie": "AWSALB=1a2b; _ga=GA1.2"}, False),
        (URL, {"Cookie": "AWSALB=1a2b; member=7"}, True),
        (URL, {"X-Api-Key": SECRET}, True),
        (f"{URL}?api_key={quote(SECRET, safe='')}", {}, True),
    ],
)
def test_a_response_is_private_if_its_request_had_a_credential(
    url, request_headers, expected_private
):
    response = protect_response(Response(url, b"Text."), request_headers)
    assert (response.url, response.private) == (URL, expected_private)


@pytest.mark.parametrize(
    "echo", [SECRET, escape(SECRET), quote(SECRET, safe=""), b64encode(SECRET.encode()).decode()]
)
def test_an_echoed_secret_is_redacted_and_an_ordinary_header_value_is_not(echo):
    request_headers = {"Authorization": f"Bearer {SECRET}", "X-Tenant": "harbour-office"}
    response = protect_response(Response(URL, f"harbour-office [{echo}]".encode()), request_headers)
    assert response.body == b"harbour-office []"
