"""Terminal output. Crawled text passes through `escape_controls`, so it cannot control it."""

import re
import shutil
import sys
import textwrap
from typing import Any

import click

#: Control characters, and the marks that reorder the text around them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MAX_WIDTH = 100


def escape_controls(text: object) -> str:
    return _CONTROLS.sub("\ufffd", str(text))


def print_result(text: object = "", **style: Any) -> None:
    """Print a result."""
    click.secho(escape_controls(text), **style)


def wrap_text(text: str, indent: str = "") -> str:
    """Return `text` wrapped to the terminal's width, or on one line for a pipe."""
    if not sys.stdout.isatty():
        return indent + text
    width = min(shutil.get_terminal_size().columns, _MAX_WIDTH)
    return textwrap.fill(text, width, initial_indent=indent, subsequent_indent=indent)


def print_status(message: str) -> None:
    """Print `message` to standard error."""
    click.echo(escape_controls(message), err=True)


def print_error(message: str) -> None:
    print_status(f"gistmill: {' '.join(message.split())}")


def print_json(value: object) -> None:
    import msgspec

    line = msgspec.json.encode(value).decode()
    # JSON allows these characters unescaped, but terminals and line readers interpret them.
    click.echo(re.sub("[\x7f-\x9f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line))
