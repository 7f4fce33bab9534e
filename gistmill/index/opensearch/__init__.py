"""The shared store: one OpenSearch index."""

from importlib.util import find_spec

from gistmill.errors import MissingExtraError

if not find_spec("opensearchpy"):
    raise MissingExtraError("an OpenSearch index", "cluster")

from gistmill.index.opensearch.store import OpenSearchStore

__all__ = ["OpenSearchStore"]
