"""Format evaluation results as aligned text tables."""

from collections.abc import Sequence
from dataclasses import astuple

from gistmill.evaluation.bootstrap import CONFIDENCE, Interval
from gistmill.evaluation.comparison import BASELINE, DocumentScores, MeanScores

_HEADINGS = ["ROUGE-1", "ROUGE-2", "ROUGE-L", "ROUGE-Lsum"]


def format_documents_table(results: Sequence[DocumentScores]) -> list[str]:
    rows = [
        [
            str(result.id),
            result.summarizer,
            *_format_numbers(*result.scores.f_measure),
            str(result.chars),
        ]
        for result in results
    ]
    return _align_columns([["document", "summarizer", *_HEADINGS, "chars"], *rows], label_count=2)


def format_means_table(all_means: Sequence[MeanScores]) -> list[str]:
    """Return the lines of three tables: the means, their details, and gains on the baseline."""
    size = max(means.documents for means in all_means)
    means = [
        [
            s.summarizer,
            *_format_numbers(*s.scores.f_measure, s.chars, s.words),
            str(s.nulls),
            f"{s.ms:.2f}",
        ]
        for s in all_means
    ]
    lines = [f"Means over {size:,} document{'s' * (size != 1)}", ""]
    lines += _align_columns([["summarizer", *_HEADINGS, "chars", "words", "nulls", "ms"], *means])
    details = [
        [s.summarizer, heading, *_format_numbers(precision, recall), _format_interval(interval)]
        for s in all_means
        for heading, precision, recall, interval in zip(
            _HEADINGS, s.scores.precision, s.scores.recall, s.intervals.values(), strict=True
        )
    ]
    lines += ["", f"Precision, recall, and F with its {CONFIDENCE:.0%} interval", ""]
    lines += _align_columns([["summarizer", "measure", "precision", "recall", "F"], *details], 2)
    if gains := [
        [s.summarizer, *map(_format_gain, s.vs_lead.values())] for s in all_means if s.vs_lead
    ]:
        lines += [
            "",
            f"Gain on {BASELINE}, with its {CONFIDENCE:.0%} interval (* leaves out 0)",
            "",
        ]
        lines += _align_columns([["summarizer", *_HEADINGS], *gains])
    return lines


def _format_numbers(*values: float) -> list[str]:
    return [f"{value:.1f}" for value in values]


def _format_interval(interval: Interval, number_format: str = ".1f") -> str:
    mean, low, high = (format(value or 0, number_format) for value in astuple(interval))
    return mean if interval.low is None else f"{mean} [{low}, {high}]"


def _format_gain(gain: Interval) -> str:
    return _format_interval(gain, "+.1f") + ("*" if gain.is_significant else " ")


def _align_columns(rows: Sequence[Sequence[str]], label_count: int = 1) -> list[str]:
    """Left-align the first `label_count` columns, and right-align the others."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(width) if i < label_count else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
