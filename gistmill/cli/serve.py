"""`gistmill serve`."""

from typing import Any

import click

from gistmill.cli import options
from gistmill.cli.terminal import print_json, print_status


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="The port, or 0 for any free one. [default: 8000]",
)
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Where to listen. [default: 127.0.0.1]"
)
@click.option(
    "--api-only/--inspector",
    default=None,
    help="Serve only the search API, without pages fetched with credentials, or everything."
    " [default: --api-only off loopback or with --allow-host]",
)
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="A public name that the server answers to. Repeatable.",
)
@click.option(
    "--allow-origin",
    "origins",
    multiple=True,
    metavar="ORIGIN",
    help="A site whose pages may call the API, such as https://example.org. Repeatable.",
)
@options.index
@options.as_json
def serve(
    host: str,
    port: int,
    api_only: bool | None,
    names: tuple[str, ...],
    origins: tuple[str, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    """Serve the web inspector and a JSON search API."""
    from gistmill.config import load_config
    from gistmill.search import open_index
    from gistmill.web import Access, Server, create_app

    config = load_config(**flags)
    access = Access.from_options(host, names, origins, api_only)
    with open_index(config.index) as index:
        server = Server(create_app(index, config, access), host, port)
        login_url = None if access.api_only else f"{server.url}?token={access.token}"
        if as_json:
            urls = {"url": server.url, "login_url": login_url, "api": server.api_url}
            print_json(urls | {"inspector": not access.api_only})
        if login_url:
            print_status(f"Inspector:  {server.url}")
            print_status(f"With private entries: {login_url}")
        print_status(f"Search API: {server.api_url}?q=your+words")
        if access.is_published and not access.api_only:
            print_status("Warning: whoever reaches this server can read every public entry.")
        print_status("Press Ctrl+C to stop.")
        server.run()
