"""The selection rules, on probabilities that each test supplies."""

import re
from itertools import compress
from types import SimpleNamespace

import numpy as np
import pytest

from gistmill.processors.html.boilerplate import strip_boilerplate
from gistmill.processors.html.classifier.features import extract_features
from gistmill.processors.html.classifier.selection import select_by_expected_f1, select_main_content
from gistmill.processors.html.tree import parse_html

FILLER = "the harbour office publishes its tide tables every week in the year"
#: It makes a page too large for the small page rules, and too linked to be a bare document.
MENU = "<div>" + "<p><a href='/x'>menu@0 entry of the site</a>" * 16 + "</div>"
PROSE = f"<p>prose@99 {FILLER * 3}" * 3


def build_links(percent, count=4):
    return f"<p><a href='/x'>link@{percent} {FILLER * 3}</a>" * count


def select_labels(html):
    """Return the selected blocks' labels. A block's text starts with `label@percent`."""
    layout = strip_boilerplate(parse_html(f"<body>{html}"))
    labels, percents = zip(
        *(re.match(r"(\w+)@(\d+)", block.text).groups() for block in layout.blocks), strict=True
    )
    classifier = SimpleNamespace(predict=lambda features: np.array(percents, float) / 100)
    selected = select_main_content(extract_features(layout, "", ""), classifier)
    return set(compress(labels, selected))


@pytest.mark.parametrize(
    ("html", "expected_labels"),
    [
        pytest.param(f"{MENU}<div>{PROSE}<p>other@20 text</div>", "prose", id="article"),
        pytest.param(
            f"{MENU}<div><p>short@99 {FILLER * 2}<p>possible@15 text<p>unlikely@5 text"
            "<aside><p>aside@15 text</aside><p><a href='/x'>link@15</a></div>",
            "short possible",
            id="sparse page",
        ),
        pytest.param(
            f"{MENU}<p>short@99 text<main>{build_links(0)}<form><p>form@0 text</form></main>",
            "short link",
            id="listing in main on a sparse page",
        ),
        pytest.param(f"{MENU}<div>{PROSE}{build_links(45)}</div>", "prose link", id="listing"),
        pytest.param(f"{MENU}<div>{PROSE}{build_links(1)}</div>", "prose", id="unlikely listing"),
        pytest.param(
            f"{MENU}<main>{PROSE}{build_links(1)}</main>", "prose link", id="main listing"
        ),
        pytest.param(f"{MENU}<main>{PROSE}{build_links(1, 2)}</main>", "prose", id="two links"),
        pytest.param(
            f"{MENU}<h2>outer@0</h2><div><h2>used@0</h2>{PROSE}<h2>unused@0</h2><p>other@0</div>",
            "used prose",
            id="section headings",
        ),
        pytest.param(
            f"{MENU}<div><h1>headline@0</h1><div>{PROSE}</div></div>",
            "headline prose",
            id="headline near the body",
        ),
        pytest.param(
            f"{MENU}<pre>outer@0</pre><div>{PROSE}<pre>code@0</pre><p>other@0 text"
            "<table><tr><td>row@0<td>1<tr><td>row@0<td>2</table></div>",
            "prose code row",
            id="code and tables in an article",
        ),
        pytest.param(
            f"{MENU}<div>{PROSE}<pre>code@0 {'x = f(y); ' * 30}</pre><p>other@0 text"
            "<p><a href='/x'>possible@15</a><p><a href='/x'>unlikely@5</a></div>",
            "prose code other possible",
            id="manual",
        ),
        pytest.param(PROSE * 6 + "<p>other@0 text", "prose other", id="bare document"),
        pytest.param(
            f"{PROSE * 6}<p>other@0 text<aside><p>aside@0 {FILLER * 2}</aside>",
            "prose",
            id="document with marked boilerplate",
        ),
        pytest.param(
            "<p>short@99 text<p>other@0 text<aside><p>aside@99 text</aside>"
            "<form><p>confident@95 text<p>form@80 text</form>",
            "short other confident",
            id="small page",
        ),
        pytest.param(
            "<h1>headline@99</h1><aside><p>aside@99 text</aside>",
            "headline aside",
            id="small page with only marked text",
        ),
    ],
)
def test_selection_rules(html, expected_labels):
    assert select_labels(html) == set(expected_labels.split())


@pytest.mark.parametrize(
    ("probabilities", "expected"),
    [([0.99, 0.45, 0.01], [1, 0, 0]), ([0.5, 0.45, 0.01], [1, 1, 0]), ([0.02, 0.001], [1, 0])],
)
def test_lower_confidence_lowers_the_threshold(probabilities, expected):
    sizes = np.full(len(probabilities), 100.0)
    sizes[0] = 1000
    assert select_by_expected_f1(np.array(probabilities), sizes).tolist() == expected
