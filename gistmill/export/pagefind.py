"""Write a static search bundle with Pagefind. Requires the `pagefind` extra."""

import asyncio
import shutil
from collections.abc import Iterable
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

from gistmill.entry import Entry
from gistmill.errors import ConfigError, GistmillError, MissingExtraError
from gistmill.page import Block

#: The subdirectories that Pagefind fills with content-addressed files.
_DATA_DIRECTORIES = {
    "fragment": "*.pf_fragment",
    "index": "*.pf_index",
    "filter": "*.pf_filter",
    ".": "*.pf_meta",
}


def write_bundle(entries: Iterable[Entry], directory: str) -> None:
    """Replace the bundle in `directory`. Files of an earlier bundle are deleted afterwards."""
    if directory == "-":
        raise ConfigError("--format pagefind writes a directory; name one, as in site/pagefind")
    try:
        with TemporaryDirectory() as build_directory:
            asyncio.run(_build_bundle(entries, build_directory))
            shutil.copytree(
                build_directory, directory, copy_function=shutil.copyfile, dirs_exist_ok=True
            )
            Path(directory).chmod(0o755)
            for name, pattern in _DATA_DIRECTORIES.items():
                for file in Path(directory, name).glob(pattern):
                    if not Path(build_directory, name, file.name).exists():
                        file.unlink()  # It may contain removed or private text.
    except OSError as error:
        raise GistmillError(f"cannot write {directory}: {error.strerror or error}") from None


async def _build_bundle(entries: Iterable[Entry], directory: str) -> None:
    try:
        from pagefind.index import PagefindIndex
    except ImportError:
        raise MissingExtraError("--format pagefind", "pagefind") from None
    async with PagefindIndex({"output_path": directory}) as index:
        for entry in entries:
            await index.add_html_file(content=_render_entry(entry), url=entry.url)


def _render_entry(entry: Entry) -> str:
    fields = [
        (name.replace(",", " ").replace("[", " "), str(item))
        for name, value in entry.fields.items()
        for item in (value if isinstance(value, list | tuple) else [value])
    ]
    metadata = [("title", entry.title or entry.url), ("summary", entry.summary or "")]
    elements = [
        *(
            f'<meta data-pagefind-meta="{escape(k)}[content]" content="{escape(v)}">'
            for k, v in (*fields, *metadata)
        ),
        *(
            f'<meta data-pagefind-filter="{escape(k)}[content]" content="{escape(v)}">'
            for k, v in fields
        ),
    ]
    body = "".join(map(_render_block, entry.page.blocks))
    if not any(block.text == entry.title for block in entry.page.blocks[:1]):
        body = f"<h1>{escape(entry.title)}</h1>{body}"
    head = "".join(elements)
    return f'<html lang="{escape(entry.lang)}"><head>{head}</head><body>{body}</body></html>'


def _render_block(block: Block) -> str:
    if block.kind != "heading":
        return f"<p>{escape(block.text)}</p>"
    tag, anchor = (
        f"h{min(block.level or 2, 6)}",
        f' id="{escape(block.anchor)}"' * bool(block.anchor),
    )
    return f"<{tag}{anchor}>{escape(block.text)}</{tag}>"
