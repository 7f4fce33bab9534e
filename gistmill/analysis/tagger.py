"""Find nouns with a spaCy model. Needs the `tagger` extra."""

from functools import cache
from typing import Any

import numpy as np

from gistmill.analysis.document import MAX_READ_CHARS, Document
from gistmill.analysis.matrix import Matrix
from gistmill.errors import ConfigError, MissingExtraError

DEFAULT_TAGGER = "en_core_web_sm"
NOUNS = frozenset({"NOUN", "PROPN"})


class Tagger:
    def __init__(self, model: str) -> None:
        self._pipeline = _load_pipeline(model)

    def find_nouns(self, document: Document) -> list[list[str]]:
        """Return the nouns of each sentence."""
        texts = (sentence.text[:MAX_READ_CHARS] for sentence in document.sentences)
        return [
            [token.text for token in tagged if token.pos_ in NOUNS]
            for tagged in self._pipeline.pipe(texts)
        ]

    def count_nouns(self, document: Document) -> Matrix:
        """Return `document.matrix` restricted to the tokens that are tagged as nouns."""
        columns = document.tokens.stems
        cells = [
            (row, columns[stem])
            for row, nouns in enumerate(self.find_nouns(document))
            for stem in document.locale.terms(" ".join(nouns))
            if stem in columns
        ]
        rows, terms = np.array(cells, np.intp).reshape(-1, 2).T
        return Matrix.from_coordinates(rows, terms, document.matrix.shape)


@cache
def _load_pipeline(model: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise MissingExtraError("noun tagging", "tagger") from None
    try:
        pipeline = spacy.load(model, exclude=["parser", "ner", "lemmatizer", "senter"])
    except OSError, ValueError, ImportError, AttributeError:
        raise ConfigError(
            f"cannot load the spaCy model {model!r}: set `tagger` to a model's name or directory,"
            f" or run python -m spacy download {DEFAULT_TAGGER}"
        ) from None
    if not pipeline("word").has_annotation("POS"):
        raise ConfigError(f"the spaCy model {model!r} does not tag parts of speech")
    return pipeline
