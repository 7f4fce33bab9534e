"""Run summarizers on the same documents, and compare their means with the baseline's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from statistics import fmean
from time import process_time
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gistmill.config import override_summarizer
from gistmill.entry import SummarizerSpec
from gistmill.evaluation.bootstrap import Interval, compute_intervals
from gistmill.evaluation.examples import Example
from gistmill.evaluation.measures import MEASURES, Rouge, RougeScores, average_scores, compute_rouge
from gistmill.locales import Locale, locale_for
from gistmill.pipeline import Pipeline

BASELINE = "lead"


@dataclass(frozen=True, slots=True)
class DocumentScores:
    """One summarizer on one document."""

    #: The document's position in the input. Unlike `id`, it is unique.
    number: int
    id: str | int
    lang: str
    summarizer: str
    summary: str | None
    scores: RougeScores
    chars: int
    words: int
    #: CPU time, which is 0 for a summary that the input provides.
    ms: float

    def as_dict(self) -> dict[str, Any]:
        row = {"kind": "document", **asdict(self), **_format_scores(self.scores)}
        del row["scores"], row["number"]
        return row


@dataclass(frozen=True, slots=True)
class MeanScores:
    """One summarizer's means over all the documents."""

    summarizer: str
    documents: int
    #: How many of its summaries were null.
    nulls: int
    scores: RougeScores
    #: The interval of each F-measure.
    intervals: Mapping[str, Interval]
    #: Its gain on the baseline, by measure. None if the two have no documents to compare.
    vs_lead: Mapping[str, Interval] | None
    chars: float
    words: float
    ms: float

    def as_dict(self) -> dict[str, Any]:
        row = {"kind": "mean", **asdict(self), **_format_scores(self.scores)}
        del row["scores"]
        for gain in (row["vs_lead"] or {}).values():
            gain["difference"] = gain.pop("mean")
        return row


def _format_scores(scores: RougeScores) -> dict[str, Any]:
    precision, recall, f_measure = (rouge._asdict() for rouge in scores)
    return f_measure | {"precision": precision, "recall": recall}


def list_summarizer_specs(
    names: Sequence[str], configured: SummarizerSpec, pipeline: Pipeline
) -> list[SummarizerSpec]:
    """Return the baseline and the `names` (default: all), validated and deduplicated."""
    specs = [
        override_summarizer(configured, name)
        for name in (BASELINE, *(names or pipeline.summarize_stage.registry))
    ]
    if not names:
        specs[1:] = [configured if c.name == configured.name else c for c in specs[1:]]
    for spec in specs:
        pipeline.summarize_stage.get_summarizer(spec)
    return list({str(spec): spec for spec in specs}.values())


def score_documents(
    examples: Iterable[Example],
    specs: Sequence[SummarizerSpec],
    pipeline: Pipeline,
    *,
    stem: bool = True,
) -> Iterator[DocumentScores]:
    """Yield the scores of every summarizer, and of each provided summary, on each example."""
    warmed_locales = set()

    def iter_summaries(example: Example, locale: Locale) -> Iterator[tuple[str, str | None, float]]:
        summarize = partial(
            pipeline.summarize_stage.summarize, example.page, sentences=example.sentences
        )
        # Warm the caches, so that the first summarizer's time does not include them.
        locale.stems(example.page.text)
        for spec in () if locale in warmed_locales else specs:
            summarize(spec)
        warmed_locales.add(locale)
        for spec in specs if example.has_text else ():
            start = process_time()
            summary = summarize(spec).text
            yield str(spec), summary, 1000 * (process_time() - start)
        for system, summary in example.summaries.items():
            yield f"{system} (provided)", summary, 0

    for number, example in enumerate(examples):
        lang, locale = example.page.lang, locale_for(example.page.lang)
        for name, summary, ms in iter_summaries(example, locale):
            scores = compute_rouge(summary, example.references, locale, stem=stem)
            text = summary or ""
            words = len(text.split() if locale.spaced else locale.units(text))
            yield DocumentScores(
                number, example.id, lang, name, summary, scores, len(text), words, ms
            )


def compute_mean_scores(results: Iterable[DocumentScores]) -> list[MeanScores]:
    """Return each summarizer's means, sorted by the sum of its F-measures."""
    by_summarizer = defaultdict(list)
    for result in results:
        by_summarizer[result.summarizer].append(result)
    baseline = {r.number: r.scores.f_measure for r in by_summarizer.get(BASELINE, ())}
    table = [_average_results(results, baseline) for results in by_summarizer.values()]
    return sorted(table, key=lambda means: -sum(means.scores.f_measure))


def _average_results(
    results: Sequence[DocumentScores], baseline: Mapping[int, Rouge]
) -> MeanScores:
    def compute_named_intervals(rows: Sequence[ArrayLike]) -> dict[str, Interval]:
        return dict(zip(MEASURES, compute_intervals(np.array(rows)), strict=True))

    # Pairing cancels the variance between documents, which far exceeds that between summarizers.
    gains = [
        np.subtract(result.scores.f_measure, baseline[result.number])
        for result in results
        if result.number in baseline and result.summarizer != BASELINE
    ]
    return MeanScores(
        summarizer=results[0].summarizer,
        documents=len(results),
        nulls=sum(result.summary is None for result in results),
        scores=average_scores([result.scores for result in results]),
        intervals=compute_named_intervals([result.scores.f_measure for result in results]),
        vs_lead=compute_named_intervals(gains) if gains else None,
        chars=fmean(result.chars for result in results),
        words=fmean(result.words for result in results),
        ms=fmean(result.ms for result in results),
    )
