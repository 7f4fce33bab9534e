"""Chart geometry for each type of reason, independent of any summarizer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import cos, isfinite, sin, tau
from typing import ClassVar

from gistmill.pipeline.explanation import Explanation, SentenceScore, get_table_columns
from gistmill.summarizers import Edges, Reason, Table, Terms
from gistmill.web.sentence_highlighting import BlockGroup, build_block_groups

#: How many sentences a table shows: as many as fit across the page.
TABLE_SENTENCE_COUNT = 10
MAX_BARS = 12
MAX_NODES = 40
MAX_LINKS = 150
#: The circle that a graph's sentences stand on, in a picture that reaches 200 from its centre.
RADIUS = 165
LABEL_RADIUS = 187
#: Links bend towards the centre, so that those between neighbours stay clear of the nodes.
BEND = 0.3


@dataclass(frozen=True, slots=True)
class ScaledValue:
    value: float
    #: Its magnitude relative to the largest value in the chart, from 0 to 1.
    fraction: float


@dataclass(frozen=True, slots=True)
class Bars:
    shape: ClassVar[str] = "bars"
    title: str
    bars: Mapping[str, ScaledValue]


@dataclass(frozen=True, slots=True)
class Heatmap:
    """A transposed table, since column names can be as long as a fuzzy rule."""

    shape: ClassVar[str] = "heatmap"
    title: str
    sentences: Sequence[SentenceScore]
    rows: Mapping[str, Sequence[ScaledValue]]
    #: How many rows are left out for being 0 throughout.
    omitted_row_count: int


@dataclass(frozen=True, slots=True)
class Node:
    scored: SentenceScore
    angle: float

    def get_position(self, radius: float = RADIUS) -> tuple[float, float]:
        return round(radius * sin(self.angle), 1), round(-radius * cos(self.angle), 1)

    @property
    def label_at(self) -> tuple[float, float]:
        return self.get_position(LABEL_RADIUS)


@dataclass(frozen=True, slots=True)
class Link:
    start: Node
    end: Node
    weight: ScaledValue

    @property
    def path(self) -> str:
        (x1, y1), (x2, y2) = self.start.get_position(), self.end.get_position()
        return f"M{x1} {y1}Q{(x1 + x2) * BEND:.1f} {(y1 + y2) * BEND:.1f} {x2} {y2}"


@dataclass(frozen=True, slots=True)
class GraphChart:
    """Sentences clockwise in page order, with their links from the strongest down."""

    shape: ClassVar[str] = "network"
    radius: ClassVar[int] = RADIUS
    title: str
    nodes: Sequence[Node]
    links: Sequence[Link]


@dataclass(frozen=True, slots=True)
class ExplanationView:
    """The template data for an explanation."""

    explanation: Explanation
    passages: Sequence[BlockGroup]
    top_sentences: Sequence[SentenceScore]
    charts: Sequence[Bars | Heatmap | GraphChart]


def build_explanation_view(explanation: Explanation) -> ExplanationView:
    top_sentences = explanation.get_top_sentences(TABLE_SENTENCE_COUNT)

    def build_chart(reason: Reason) -> Bars | Heatmap | GraphChart:
        match reason:
            case Terms():
                return build_bars(reason)
            case Table():
                return build_heatmap(reason, top_sentences)
            case Edges():
                return build_graph_chart(reason, explanation.get_top_sentences(MAX_NODES))

    charts = list(map(build_chart, explanation.reasons))
    return ExplanationView(explanation, build_block_groups(explanation), top_sentences, charts)


def build_bars(terms: Terms) -> Bars:
    top_weights = dict(sorted(terms.weights.items(), key=lambda term: -abs(term[1]))[:MAX_BARS])
    return Bars(
        terms.title, dict(zip(top_weights, _scale_values(top_weights.values()), strict=True))
    )


def build_heatmap(table: Table, sentences: Sequence[SentenceScore]) -> Heatmap:
    columns = get_table_columns(table, sentences)
    largest = _get_max_magnitude(value for values in columns.values() for value in values)
    # Values within [-1, 1] share one scale. Otherwise each row has its own.
    scale = largest if largest <= 1 else 0
    rows = {name: _scale_values(values, scale) for name, values in columns.items()}
    for name, values in columns.items():
        if not scale and len(set(values)) == 1:  # A constant row is not shaded.
            rows[name] = [ScaledValue(value, 0) for value in values]
    return Heatmap(table.title, sentences, rows, len(table.columns) - len(rows))


def build_graph_chart(edges: Edges, sentences: Sequence[SentenceScore]) -> GraphChart:
    nodes = {v.sentence.number: Node(v, tau * i / len(sentences)) for i, v in enumerate(sentences)}
    shown = [(i, j, weight) for i, j, weight in edges.edges if i in nodes and j in nodes]
    shown = sorted(shown, key=lambda edge: -abs(edge[2]))[:MAX_LINKS]
    weights = _scale_values([weight for _, _, weight in shown])
    links = [Link(nodes[i], nodes[j], w) for (i, j, _), w in zip(shown, weights, strict=True)]
    return GraphChart(edges.title, list(nodes.values()), links)


def _scale_values(values: Iterable[float], scale: float = 0) -> list[ScaledValue]:
    values = list(values)
    scale = scale or _get_max_magnitude(values) or 1
    return [ScaledValue(value, abs(value) / scale if isfinite(value) else 0) for value in values]


def _get_max_magnitude(values: Iterable[float]) -> float:
    return max(map(abs, filter(isfinite, values)), default=0)
