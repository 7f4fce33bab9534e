"""Word vectors, the embedding model and the tagger. docs/summarizers.md says how to get them."""

import os

import numpy as np
import pytest
from pytest import approx

from gistmill.analysis.tagger import Tagger
from gistmill.embeddings.glove import Glove
from gistmill.embeddings.onnx_model import EmbeddingModel
from gistmill.entry import Budget
from gistmill.errors import ConfigError
from tests.summarizers.texts import FLOOD, build_document, build_summarizer, summarize_text

ONE = Budget(max_sentences=1)


def get_model_from_environment(variable):
    return os.environ.get(variable) or pytest.skip(f"set {variable} to test with the real thing")


def test_glove_gives_each_sentence_its_mean_word_vector(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("4 2\nriver 1 0\nflood 0 1 \n. . . 9 9\ncoffee -3 -3.0\n\n")
    page = build_document("River flood ahead. Coffee is ready. Nothing known here. The river rose.")
    assert Glove(str(path)).embed(page).tolist() == [[0.5, 0.5], [-3, -3], [0, 0], [1, 0]]
    features = build_summarizer(
        "fuzzy", features="semantic_pivot", glove=str(path)
    ).extract_features(page)
    # The distances from (−1/2, −5/6) are 1.667, 3.308, none and 1.716.
    assert features["semantic_pivot"] == approx([0, 1, 1, 0.049 / 1.641], abs=0.001)


def test_real_glove_vectors_set_an_odd_sentence_apart():
    path = get_model_from_environment("GISTMILL_TEST_GLOVE")
    page = build_document(
        "He said they were there. She said they had been. They said he was. Percent!"
    )
    features = build_summarizer("fuzzy", features="semantic_pivot", glove=path).extract_features(
        page
    )
    assert features["semantic_pivot"].argmax() == 3


def test_an_embedding_model_sees_a_topic_that_shares_no_words():
    model = get_model_from_environment("GISTMILL_TEST_EMBEDDING_MODEL")
    page = build_document(
        "Quarterly taxes are due in April. Dogs love to chase balls."
        " A puppy fetched the stick. The hound ran after a toy."
    )
    built = summarize_text(page, "fuzzy", ONE, features="semantic_pivot", model=model, lead_bias=0)
    assert np.argmin(built.scores) == 0


def test_a_sentences_embedding_does_not_depend_on_its_batch():
    model = EmbeddingModel(get_model_from_environment("GISTMILL_TEST_EMBEDDING_MODEL"))
    together = model.embed(build_document("Long " * 600 + "story.", *[FLOOD] * 3))
    assert together[2] == approx(
        model.embed(build_document("Coffee is served upstairs."))[0], abs=1e-4
    )


def test_a_directory_without_a_model_is_rejected(tmp_path):
    get_model_from_environment("GISTMILL_TEST_EMBEDDING_MODEL")
    with pytest.raises(ConfigError, match="cannot load the embedding model"):
        EmbeddingModel(str(tmp_path))


def test_the_tagger_tells_a_noun_from_the_same_word_as_a_verb():
    model = get_model_from_environment("GISTMILL_TEST_TAGGER_MODEL")
    page = build_document("The flood ruined the mill in Leeds. They will flood it slowly.")
    assert build_summarizer("fuzzy", features="nouns", tagger=model).extract_features(page)[
        "nouns"
    ] == approx([1, 0])
    nouns = Tagger(model).count_nouns(page)
    assert nouns.sum_rows().tolist() == [3, 0]
    assert nouns.sum_columns()[page.tokens.stems["flood"]] == 1
    built = summarize_text(FLOOD, "lsa", ONE, weighting="root-type", tagger=model, lead_bias=0)
    assert built.chosen[0] in (3, 6)


def test_a_directory_without_a_tagger_is_rejected(tmp_path):
    get_model_from_environment("GISTMILL_TEST_TAGGER_MODEL")
    with pytest.raises(ConfigError, match="cannot load the spaCy model"):
        Tagger(str(tmp_path))
