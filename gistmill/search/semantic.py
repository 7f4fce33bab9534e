"""Compare a query's embedding with the stored section vectors."""

import logging
from collections.abc import Mapping
from functools import cache

import numpy as np

from gistmill.embeddings.onnx_model import EmbeddingModel, normalize_vectors
from gistmill.errors import GistmillError
from gistmill.index.sqlite.vectors import VectorInfo, VectorTable

#: A page without any of the query's words is a hit only from this cosine.
MIN_SIMILARITY = 0.3

logger = logging.getLogger("gistmill")


class Similarities:
    """The cosine of one query to the best section of each embedded page."""

    def __init__(self, values: np.ndarray, digests: list[str], indices: Mapping[str, int]) -> None:
        self._values, self._digests, self._indices = values, digests, indices

    def get_value(self, digest: str) -> float | None:
        return float(self._values[self._indices[digest]]) if digest in self._indices else None

    def list_closest_digests(self, count: int) -> list[str]:
        indices = np.flatnonzero(self._values >= MIN_SIMILARITY)
        top = indices[np.argsort(-self._values[indices], kind="stable")[:count]]
        return [self._digests[index] for index in top.tolist()]


class SemanticIndex:
    """One revision of an index's vectors, in memory."""

    def __init__(self, table: VectorTable, info: VectorInfo) -> None:
        self.info, self._model = info, _load_model(info.model)
        pages = list(table.iter_pages()) if self._model else []
        self._digests = [page.digest for page in pages]
        self._indices = {digest: index for index, digest in enumerate(self._digests)}
        dimension_count = self._model.embed_texts([""]).shape[1] if self._model else 1
        self._starts = np.cumsum([0, *(len(page.vectors) // dimension_count for page in pages)])[
            :-1
        ]
        quantized = np.frombuffer(b"".join([page.vectors for page in pages]), np.int8)
        self._vectors = quantized.reshape(-1, dimension_count).astype(np.float32)
        self._norms = np.sqrt(np.einsum("ij,ij->i", self._vectors, self._vectors)).clip(1)

    def compare(self, text: str) -> Similarities | None:
        """Return None if there are no vectors, or the model is unavailable."""
        if not (self._model and self._digests):
            return None
        [query] = normalize_vectors(self._model.embed_texts([text]))
        cosines = self._vectors @ query / self._norms
        return Similarities(
            np.maximum.reduceat(cosines, self._starts), self._digests, self._indices
        )


@cache
def _load_model(name: str) -> EmbeddingModel | None:
    try:
        return EmbeddingModel(name, prefers_quantized=True, may_download=False)
    except GistmillError as error:
        logger.warning("Searching by words alone: %s", error)
        return None
