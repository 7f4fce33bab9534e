"""Faults that users of other summarizers have reported."""

import os
import subprocess
import sys

import pytest

from gistmill.entry import Budget
from gistmill.summarizers import SUMMARIZERS
from tests.summarizers.texts import FLOOD, build_document, summarize_text

every_summarizer = pytest.mark.parametrize("name", SUMMARIZERS)

FRESH_INSTALL = """
import sys

def refuse_network(event, _):
    assert not event.startswith("socket."), event

sys.addaudithook(refuse_network)
from gistmill.entry import Budget, SummarizerSpec
from gistmill.page import Block, Page
from gistmill.summarizers import SUMMARIZERS, Document, create_summarizer, summarize

text = "The ferry leaves at dawn. It carries mail to three islands. Storms cancel the ferry."
for name in SUMMARIZERS:
    page = Page("", (Block(text),), lang="en")
    summarizer = create_summarizer(SummarizerSpec(name), SUMMARIZERS)
    assert summarize(Document(page), summarizer, Budget()).text == text, name
assert not {"scipy", "sklearn", "spacy", "onnxruntime", "huggingface_hub"} & set(sys.modules)
"""


def test_a_fresh_install_needs_no_download_and_no_heavy_library(tmp_path):
    home = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    subprocess.run([sys.executable, "-c", FRESH_INSTALL], env=os.environ | home, check=True)
    assert not list(tmp_path.iterdir())


@every_summarizer
def test_an_abbreviation_ends_no_sentence(name):
    sentences = [
        "The orchard grows hardy apples (e.g. Russet and Pippin) on its north slope.",
        "Pickers start in September.",
        "Most apples are pressed for juice.",
    ]
    built = summarize_text(" ".join(sentences), name, Budget(max_sentences=1))
    assert [sentence.text for sentence in built.document.sentences] == sentences
    assert built.text in sentences


@every_summarizer
def test_a_chinese_line_with_latin_capitals_is_prose(name):
    lines = ["图书馆的B区下周开始维修。", "读者可以在C区借书。", "维修期间WIFI照常开放。"]
    page = build_document(*lines, lang="zh")
    assert summarize_text(page, name, Budget(max_sentences=1)).text in lines
    assert summarize_text(page, name, Budget(max_sentences=3)).text == "".join(lines)


@every_summarizer
def test_white_space_gives_a_reason(name):
    built = summarize_text(" \t\n ", name)
    assert (built.text, built.reason) == (None, "the page has no text")
    assert (built.keywords, built.scores, built.reasons()) == ((), [], [])


@pytest.mark.parametrize("edges", ["cosine", "overlap"])
def test_the_graph_really_ranks(edges):
    built = summarize_text(FLOOD, "graph", Budget(max_sentences=2), lead_bias=0, edges=edges)
    assert len(built.chosen) == 2
    assert min(built.chosen) >= 3


@every_summarizer
def test_two_thousand_lines_are_summarized(name):
    lines = [
        f"Gauge {i} on canal {i % 37} showed {i % 91} centimetres of water after the rain."
        for i in range(1, 2001)
    ]
    built = summarize_text(build_document(*lines), name)
    assert built.text == " ".join(lines[i] for i in built.chosen) != ""
    assert len(built.scores) == 2000


@every_summarizer
def test_a_word_limit_gives_whole_sentences(name):
    built = summarize_text(
        "Bees leave the hive at sunrise. The keeper checks every hive for mites, weighs the frames"
        " and writes the figures in a green notebook before lunch. Honey is taken in August."
        " Each hive gives ten jars of honey.",
        name,
        Budget(max_words=15),
    )
    assert 0 < len(built.text.split()) <= 15
    assert built.text == " ".join(built.document.sentences[i].text for i in built.chosen)


@pytest.mark.parametrize("tag", ["de", "DE", "de-AT", "de_DE", "zz"])
def test_any_spelling_of_a_language_is_summarized(tag):
    text = (
        "Der Bäcker öffnet um sechs Uhr. Das Brot kommt aus dem Holzofen."
        " Am Samstag ist das Brot früh ausverkauft."
    )
    built = summarize_text(build_document(text, lang=tag))
    assert built.text == text
    assert ("Das" not in built.keywords and "das" not in built.keywords) == (tag != "zz")
