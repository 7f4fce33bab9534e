"""Sentence vectors, as the mean of the word vectors in a GloVe text file."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gistmill.analysis.document import Document
from gistmill.analysis.matrix import Floats
from gistmill.errors import ConfigError


class Glove:
    """Word vectors, one word and its numbers on each line (Pennington et al. 2014)."""

    def __init__(self, path: str) -> None:
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._dimension_count = 0
        try:
            with Path(path).open(encoding="utf-8") as lines:
                for line in lines:
                    self._add_line(line.rstrip().split(" "))
        except OSError as error:
            raise ConfigError(f"cannot read the GloVe file {path}: {error.strerror}") from None
        except ValueError:
            self._vectors.clear()
        if not self._vectors:
            raise ConfigError(
                f"{path} is not a GloVe text file: expected a word and its vector on each line"
            )

    def _add_line(self, fields: list[str]) -> None:
        is_word2vec_header = (
            not self._dimension_count and len(fields) == 2 and "".join(fields).isdigit()
        )
        if fields == [""] or is_word2vec_header:
            return
        self._dimension_count = self._dimension_count or len(fields) - 1
        if not 0 < self._dimension_count < len(fields):
            raise ValueError(f"expected {self._dimension_count} numbers")
        # Some words in the Common Crawl files contain spaces, so the numbers are taken from the
        # end.
        word = " ".join(fields[: -self._dimension_count]).lower()
        self._vectors.setdefault(word, np.array(fields[-self._dimension_count :], np.float32))

    def embed(self, document: Document) -> Floats:
        """Return each sentence's mean word vector, or zeros if no word is known."""
        means = np.zeros((len(document.sentences), self._dimension_count))
        for row, sentence in enumerate(document.sentences):
            if vectors := [
                self._vectors[w] for w in document.words(sentence) if w in self._vectors
            ]:
                means[row] = np.mean(vectors, axis=0)
        return means
