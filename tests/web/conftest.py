import json
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import lxml.html
import pytest

from gistmill.config import Config
from gistmill.entry import Budget, SummarizerSpec
from gistmill.index import open_store
from gistmill.page import Block
from gistmill.pipeline import Pipeline
from gistmill.search import Index
from gistmill.web import Access, create_app
from tests.commands import EXAMPLES, GistmillRunner
from tests.entries import add_entries, build_entry

MILL = (
    "The mill grinds wheat for the whole valley. A wooden wheel turns the stones of the mill."
    " Farmers bring their wheat to the mill in autumn. Swallows nest under the roof."
)


class InspectorClient:
    """The application on an index, without a socket."""

    def __init__(self, index, config, access):
        self.access = access
        self.client = create_app(index, config, access).test_client()

    def __call__(self, path, status=200, /, **parameters):
        """The page at a path, parsed."""
        return self._parse_response(self.client.get(path, query_string=parameters or None), status)

    def paste(self, text, status=200, /, **fields):
        return self._parse_response(
            self.client.post("/paste", data={"text": text, **fields}), status
        )

    def submit(self, form, status=200):
        return self._parse_response(
            self.client.get(form.action, query_string=_collect_lists(form)), status
        )

    def api(self, status=200, /, **parameters):
        response = self.client.get("/api/search", query_string=parameters)
        assert response.status_code == status, response.text
        return response.json

    def _parse_response(self, response, status):
        assert response.status_code == status, response.text
        return ParsedPage(response.text)


class ParsedPage:
    """A page as lxml reads it, with two short cuts."""

    def __init__(self, source):
        self._root = lxml.html.fromstring(source)

    def __getattr__(self, name):
        return getattr(self._root, name)

    def list_texts(self, selector):
        return [" ".join(found.text_content().split()) for found in self.cssselect(selector)]

    def list_links(self, selector):
        return [found.get("href") for found in self.cssselect(selector)]


def _collect_lists(form):
    sent = {}
    for name, value in form.form_values():
        sent.setdefault(name, []).append(value)
    return sent


@pytest.fixture
def index(tmp_path):
    with Index(open_store(str(tmp_path / "gistmill.db"), create=True)) as index:
        yield index


@pytest.fixture
def web(index):
    def start(config=None, host="127.0.0.1", **access):
        return InspectorClient(index, config or Config(), Access.from_options(host, **access))

    return start


@pytest.fixture
def mill(index):
    """Store an entry as a crawl makes it, and then with whatever fields are given."""

    def store(*blocks, choice=None, **changes):
        page = build_entry(
            "mill", *(blocks or [Block("The mill", "heading"), MILL]), title="Mill"
        ).page
        choice = choice or SummarizerSpec("centroid", budget=Budget(max_sentences=2))
        built = replace(Pipeline(Config()).summarize_stage.build_entry(page, choice), **changes)
        add_entries(index, built)
        return built

    return store


@contextmanager
def _serve_index(cli, *flags):
    with cli.start("serve", "--port=0", "--json", "--index", cli.index, *flags) as process:
        try:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            process.metadata = json.loads(line)
            yield process
        finally:
            process.kill()


@pytest.fixture
def server(cli, index):
    """Start `gistmill serve` on the test's index."""
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(_serve_index(cli, *flags))


@pytest.fixture(scope="module")
def example_site(tmp_path_factory):
    """The URL of an inspector on a crawl of the example site."""
    cli, config = GistmillRunner(tmp_path_factory.mktemp("example")), EXAMPLES / "crawl.toml"
    assert cli("crawl", config, "--index", cli.index, "--workers=0").status == 0
    with _serve_index(cli, "--config", config) as process:
        yield process.metadata["url"]
