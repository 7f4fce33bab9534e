"""Load whole pages as a crawl would index them, with their key sentences or their descriptions.

Each row of `key_sentences.tsv` has a set, a page and the hashes of up to three key sentences: those
that say, alone, what the page is about. They are model-labelled.
"""

import csv
import gzip
import json
import shutil
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

import gistmill
from gistmill.index.profiles import load_template
from gistmill.page import Page
from gistmill.site_profile import Template
from training.content_data import get_site_name
from training.summaries_data import Example, hash_sentence, load_examples, read_rows

LABELS_PATH = Path(__file__).with_name("key_sentences.tsv")
#: The number of pages that are used of each set of described pages.
DESCRIBED_PAGE_COUNT = 400

#: The hashes of each labelled page's key sentences, by its id.
type Labels = Mapping[str, frozenset[str]]


def load_all_examples(directory: Path) -> list[Example]:
    """Load the plain texts, and every kind of page."""
    labels: dict[str, dict[str, frozenset[str]]] = defaultdict(dict)
    with LABELS_PATH.open(encoding="utf-8") as file:
        for name, page_id, hashes in csv.reader(file, delimiter="\t"):
            labels[name][page_id] = frozenset(hashes.split())
    examples = load_examples(directory)
    for name, page_labels in labels.items():
        if name.startswith("pages/"):
            examples += load_saved_pages(directory / name, page_labels)
        elif name.startswith("manuals/"):
            examples += load_manual(Path(name).name, directory / "manuals", page_labels)
    for path in sorted(directory.glob("described/*.jsonl.gz")):
        examples += load_described_pages(path, labels[f"described/{path.name.split('.')[0]}"])
    for path in sorted(directory.glob("sites/*.json")):
        examples += load_site(path)
    return examples


def load_saved_pages(directory: Path, labels: Labels) -> Iterator[Example]:
    for row in read_rows(directory / "truth.jsonl"):
        if row["id"] in labels:
            body = gzip.decompress((directory / "html" / f"{row['id']}.html.gz").read_bytes())
            with suppress(gistmill.Unreadable):
                page = replace(gistmill.process(body, row["url"]).page, html="")
                yield Example("saved pages", get_site_name(row), page, (), labels[row["id"]])


def load_manual(name: str, root: Path, labels: Labels) -> Iterator[Example]:
    """`name` is a site, and for a translation a hyphen and its language."""
    with TemporaryDirectory() as directory:
        for page_id in labels:
            Path(directory, page_id).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / page_id, Path(directory, page_id))
        for page_id, page, template in crawl_directory(Path(directory)):
            yield Example("manuals", name.split("-")[0], page, (), labels[page_id], template)


def load_described_pages(path: Path, labels: Labels) -> Iterator[Example]:
    site, rows = path.name.split(".")[0], read_rows(path)[:DESCRIBED_PAGE_COUNT]
    with TemporaryDirectory() as directory:
        for index, row in enumerate(rows):
            front_matter = (
                f"title: {json.dumps(row['title'], ensure_ascii=False)}\nlang: {row['lang']}"
            )
            text = f"---\n{front_matter}\n---\n\n{row['markdown']}"
            Path(directory, f"{index}.md").write_text(text, "utf-8")
        for name, page, template in crawl_directory(Path(directory)):
            row = rows[int(Path(name).stem)]
            references, key_hashes = (row["description"],), labels.get(row["id"])
            yield Example(f"described/{site}", site, page, references, key_hashes, template)


def load_site(path: Path) -> Iterator[Example]:
    """Load a site's archive, whose key sentences are in the JSON file at `path`."""
    key_sentences = json.loads(path.read_text("utf-8"))["key"]
    with TemporaryDirectory() as directory, tarfile.open(path.with_suffix(".tar.xz")) as archive:
        archive.extractall(directory, filter="data")
        for page_id, page, template in crawl_directory(Path(directory)):
            if page_id in key_sentences:
                key_hashes = frozenset(map(hash_sentence, key_sentences[page_id]))
                yield Example(f"sites/{path.stem}", path.stem, page, (), key_hashes, template)


def crawl_directory(directory: Path) -> Iterable[tuple[str, Page, Template | None]]:
    """Yield each page's relative path, the page, and the template that it matched."""
    with TemporaryDirectory() as index_directory:
        location = Path(index_directory, "index.db")
        gistmill.crawl(directory, index=location)
        with gistmill.open_index(location) as index:
            for entry in index.entries(duplicates=True):
                page_id = unquote(entry.url.removeprefix(f"{directory.as_uri()}/"))
                yield page_id, entry.page, load_template(index.store, entry.page.template_id)
