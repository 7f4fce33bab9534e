"""Convert Scrapy's responses and headers to plain data."""

from scrapy import http

from gistmill.crawler.fetch.downloader import decode_headers
from gistmill.page import Response


def convert_response(response: http.Response, url: str) -> Response:
    return Response(url, response.body, convert_headers(response.headers), response.status)


def convert_headers(headers: http.Headers) -> dict[str, str]:
    return decode_headers((name, value) for name in headers for value in headers.getlist(name))
