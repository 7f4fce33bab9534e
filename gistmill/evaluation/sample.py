"""Compare summarizers on a sample of an index, which needs no reference summaries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gistmill.entry import Entry
from gistmill.index.documents import StoredFields
from gistmill.pipeline.explanation import Explanation
from gistmill.search import Index


@dataclass(frozen=True, slots=True)
class Difference:
    """How often one summarizer differs from the first of a comparison."""

    summarizer: str
    baseline: str
    page_count: int
    different_summary_count: int
    different_opening_count: int


def sample_entries(index: Index, listed: Iterable[StoredFields], count: int) -> list[Entry]:
    """Return `count` of the `listed` entries, with distinct summaries and evenly spaced."""
    population = list({fields.summary: fields for fields in listed if fields.summary}.values())
    size = min(count, len(population))
    sample = (population[(2 * i + 1) * len(population) // (2 * size)] for i in range(size))
    return [entry for f in sample for entry in index.parts(f.url) if entry.part == f.part]


def count_differences(pages: Sequence[Sequence[Explanation]]) -> list[Difference]:
    """Compare each later summarizer with the first, given the same summarizers for each page."""

    def get_opening(explanation: Explanation) -> list[int]:
        return [scored.number for scored in explanation.chosen[:1]]

    columns = list(zip(*pages, strict=True))
    return [
        Difference(
            str(column[0].spec),
            str(columns[0][0].spec),
            len(pages),
            sum(a.summary != b.summary for a, b in zip(column, columns[0], strict=True)),
            sum(get_opening(a) != get_opening(b) for a, b in zip(column, columns[0], strict=True)),
        )
        for column in columns[1:]
    ]
