"""Decode an HTTP Content-Encoding strictly: a truncated stream is an error, not a shorter page."""

import zlib
from compression import zstd

import brotli

from gistmill.errors import GistmillError, Unreadable
from gistmill.processors.limits import MAX_BYTES, TOO_LARGE

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
#: The first bytes of a further gzip member or Zstandard frame. Other trailing bytes are ignored.
_STREAM_SIGNATURES = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd")


class DamagedBodyError(GistmillError):
    """A compressed body is corrupt or truncated."""


def decode_content(body: bytes, content_encoding: str) -> bytes:
    """Return the decoded `body`. Raises DamagedBodyError, or Unreadable past MAX_BYTES."""
    for encoding in reversed(content_encoding.lower().replace(",", " ").split()):
        if body and encoding.removeprefix("x-") in ACCEPT_ENCODING.split(", "):
            try:
                body, is_complete = _decompress(body, encoding)
            except zlib.error, zstd.ZstdError, brotli.error:
                is_complete = False
            if len(body) > MAX_BYTES:
                raise Unreadable(TOO_LARGE)
            if not is_complete:
                raise DamagedBodyError(f"the body's {encoding} stream is damaged or truncated")
    return body


def _decompress(data: bytes, encoding: str) -> tuple[bytes, bool]:
    """Return the output, which stops soon after MAX_BYTES, and whether the stream is complete."""
    if encoding == "br":
        decoder = brotli.Decompressor()
        return decoder.process(data, output_buffer_limit=MAX_BYTES + 1), decoder.is_finished()
    # Some servers send "deflate" without its zlib header, whose checksum is a multiple of 31.
    is_raw = encoding == "deflate" and int.from_bytes(data[:2]) % 31 != 0
    output = bytearray()
    while True:
        stream = (
            zstd.ZstdDecompressor()
            if encoding == "zstd"
            else zlib.decompressobj(-zlib.MAX_WBITS if is_raw else zlib.MAX_WBITS | 32)
        )
        output += stream.decompress(data, MAX_BYTES + 1 - len(output))
        data = stream.unused_data
        if len(output) > MAX_BYTES or not data.startswith(_STREAM_SIGNATURES):
            return bytes(output), stream.eof
