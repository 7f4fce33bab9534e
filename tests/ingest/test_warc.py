import gzip
import shutil
import subprocess
from functools import partial
from io import BytesIO

import pytest
from warcio import StatusAndHeaders, WARCWriter

from tests.sites import StubResponse, build_html, build_numbered_pages


def build_warc_record(url, body, status="200 OK", headers=""):
    http_response = f"HTTP/1.1 {status}\r\nContent-Type: text/html\r\n{headers}\r\n".encode() + body
    warc_headers = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n"
    return (
        f"{warc_headers}Content-Length: {len(http_response)}\r\n\r\n".encode()
        + http_response
        + b"\r\n\r\n"
    )


@pytest.mark.skipif(not shutil.which("wget"), reason="wget is not on PATH")
def test_a_wget_archive_yields_the_same_entries_as_an_http_crawl(cli, serve):
    site = serve(
        build_numbered_pages(3)
        | {"/robots.txt": StubResponse("#", headers={"Content-Type": "text/plain"})}
    )
    wget_command = [
        "wget",
        "-q",
        "-r",
        "--no-proxy",
        "--delete-after",
        "--warc-file=site",
        site.url,
    ]
    subprocess.run(wget_command, cwd=cli.directory, check=True)
    site.requests.clear()
    assert (cli.crawl("site.warc.gz").counts, site.requests) == ({"indexed": 4}, [])
    warc_entries = cli.entries()
    cli.crawl(site.url)
    assert cli.entries() == warc_entries


@pytest.mark.parametrize(
    ("filename", "compress"), [("a.warc", bytes), ("A.WARC.GZ", gzip.compress)]
)
def test_the_last_response_for_a_url_is_decoded_and_indexed(cli, filename, compress):
    gzipped_body = gzip.compress(build_html("Painted cobalt.").encode())
    chunked_body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(gzipped_body), gzipped_body)
    encoding_headers = "Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n"
    records = [
        build_warc_record("http://example.org/", build_html("Painted amber.").encode()),
        build_warc_record("http://example.org/", chunked_body, headers=encoding_headers),
        build_warc_record("http://example.org/gone", b"No such page.", "404 Not Found"),
    ]
    (cli.directory / filename).write_bytes(compress(b"".join(records)))
    assert cli.crawl(filename).counts == {"indexed": 1, "failed": 1}
    assert [entry.text for entry in cli.entries().values()] == ["Painted cobalt."]


@pytest.mark.parametrize(
    ("filename", "compress"), [("a.warc", bytes), ("a.warc.gz", gzip.compress)]
)
def test_a_truncated_archive_indexes_its_complete_records_and_reports_an_error(
    cli, filename, compress
):
    pages = [build_html(" ".join(f"Word{n * m}." for m in range(4000))).encode() for n in (1, 2)]
    records = [
        compress(build_warc_record(f"http://example.org/{n}", page)) for n, page in enumerate(pages)
    ]
    (cli.directory / filename).write_bytes(b"".join(records)[:-2000])
    result = cli.crawl(filename)
    assert list(cli.entries()) == ["http://example.org/0"]
    assert result.status == 1 and "truncated" in result.stderr


def test_an_invalid_warc_file_is_an_error(cli):
    (cli.directory / "a.warc").write_text("Just some words.\n")
    result = cli.crawl("a.warc")
    assert result.status == 1 and "a.warc" in result.stderr


def test_a_response_is_paired_with_a_request_that_follows_it(cli):
    with (cli.directory / "a.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for method, path, request_headers in (
            ("GET", "a", []),
            ("POST", "a", []),
            ("GET", "b", [("Cookie", "s=1")]),
        ):
            create_record = partial(writer.create_warc_record, f"http://example.org/{path}")
            request_head = StatusAndHeaders(
                f"{method} /{path} HTTP/1.1", request_headers, is_http_request=True
            )
            response_head = StatusAndHeaders("200 OK", [("Content-Type", "text/plain")], "HTTP/1.1")
            writer.write_request_response_pair(
                create_record("request", http_headers=request_head),
                create_record(
                    "response", BytesIO(f"{method} {path}.".encode()), http_headers=response_head
                ),
            )
    cli.crawl("a.warc.gz")
    assert [(entry.text, entry.private) for entry in cli.entries().values()] == [
        ("GET a.", False),
        ("GET b.", True),
    ]


def test_a_response_to_a_url_with_a_password_is_private(cli):
    body = build_html("The code is hunter-22.").encode()
    record = build_warc_record("http://ann:hunter-22@example.org/", body)
    (cli.directory / "a.warc").write_bytes(record)
    cli.crawl("a.warc")
    [entry] = cli.entries().values()
    assert (entry.url, entry.private) == ("http://example.org/", True)
    assert "hunter" not in entry.text
