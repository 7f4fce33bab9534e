import re
import sys
from dataclasses import dataclass, fields
from pathlib import Path

import pytest

from gistmill.entry import Budget, SummarizerSpec
from gistmill.errors import ConfigError
from gistmill.summarizers import SUMMARIZERS, Ranking, Summarizer, create_summarizer, summarize
from tests.summarizers.texts import FLOOD, build_document, build_summarizer

DOCS = Path(__file__).parents[2] / "docs" / "summarizers.md"


@dataclass(frozen=True)
class Longest(Summarizer):
    def rank(self, document, budget):
        return Ranking([len(sentence.text) for sentence in document.sentences])


def test_options_come_as_typed_on_a_command_line_or_in_a_config():
    user_input = build_summarizer("fuzzy", features="tfidf+position", type="2", lead_bias="0.5")
    assert user_input == build_summarizer(
        "fuzzy", features=["tfidf", "position"], type=2, lead_bias=0.5
    )
    assert user_input.features == ("tfidf", "position")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("grpah", {}, "did you mean 'graph'"),
        ("lsa", {"selecton": "cross"}, "did you mean 'selection'"),
        ("lsa", {"selection": "muray"}, "did you mean 'murray'"),
        ("lead", {"lead_bias": "-1"}, "lead_bias"),
        ("lead", {"lead_bias": "nan"}, "lead_bias"),
        ("graph", {"max_candidates": 10**6}, "max_candidates"),
        ("fuzzy", {"features": "tfidf+lenght"}, "did you mean 'length'"),
        ("fuzzy", {"features": []}, "no fuzzy rule"),
        ("fuzzy", {"features": "semantic_pivot"}, "either `glove`"),
        ("fuzzy", {"glove": "vectors.txt"}, "require semantic_pivot"),
        ("fuzzy", {"features": "semantic_pivot", "glove": "absent.txt"}, "cannot read.*absent.txt"),
        ("fuzzy", {"features": "semantic_pivot", "glove": __file__}, "not a GloVe"),
        ("fuzzy", {"rules": "absent.toml"}, "cannot read.*absent.toml"),
        ("fuzzy", {"idf": "absent.tsv"}, "cannot read.*absent.tsv"),
        ("fuzzy", {"idf": __file__}, "export --format idf"),
        ("consensus", {"members": "lead+grpah"}, "did you mean 'graph'"),
        ("consensus", {"members": "consensus"}, "itself"),
        ("consensus", {"members": []}, "empty"),
    ],
)
def test_an_invalid_spec_names_the_error(name, options, message):
    with pytest.raises(ConfigError, match=message):
        build_summarizer(name, **options)


@pytest.mark.parametrize(
    ("name", "options", "module", "extra"),
    [
        ("fuzzy", {"features": "nouns", "tagger": "any"}, "spacy", "tagger"),
        ("lsa", {"weighting": "root-type", "tagger": "any"}, "spacy", "tagger"),
        ("fuzzy", {"features": "semantic_pivot", "model": "any"}, "onnxruntime", "semantic"),
    ],
)
def test_a_missing_extra_gives_its_install_command(monkeypatch, name, options, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ConfigError, match=re.escape(f'pip install ".[{extra}]"')):
        build_summarizer(name, **options)


def test_consensus_fuses_the_ranks_of_any_summarizers():
    choice = SummarizerSpec("consensus", {"members": "lead+longest", "k": 0})
    consensus = create_summarizer(choice, {**SUMMARIZERS, "longest": Longest})
    built = summarize(build_document(FLOOD), consensus, Budget(max_sentences=2))
    assert built.reasons()[0].columns["longest"] == [7, 6, 5, 2, 3, 4, 1]
    assert built.scores[:4] == pytest.approx(
        [1 + 1 / 7, 1 / 2 + 1 / 6, 1 / 3 + 1 / 5, 1 / 4 + 1 / 2]
    )
    assert built.chosen == (0, 6)


@pytest.mark.parametrize("name", SUMMARIZERS)
def test_every_option_is_documented_and_free_text_is_marked_as_a_path(name):
    for option in (option for option in fields(SUMMARIZERS[name]) if option.init):
        assert f"`{option.name}`" in DOCS.read_text("utf-8")
        assert (option.type is str) == bool(option.metadata.get("path"))
