import pytest

from gistmill.index import open_store
from gistmill.search import Index
from tests.servers import create_temporary_index, opensearch  # noqa: F401


@pytest.fixture(params=["sqlite", "opensearch"])
def location(request, tmp_path):
    if request.param == "sqlite":
        yield str(tmp_path / "test.db")
    else:
        with create_temporary_index(request.getfixturevalue("opensearch")) as location:
            yield location


@pytest.fixture
def index(location):
    with Index(open_store(location, create=True)) as index:
        yield index
