"""Explain a page's summary, for `explain`, `compare` and the inspector."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gistmill.entry import Budget, SummarizerSpec
from gistmill.errors import Drop, GistmillError, describe_error
from gistmill.page import Page
from gistmill.pipeline.pipeline import Pipeline
from gistmill.pipeline.selection_reasons import FLAWS, describe_selection
from gistmill.summarizers import Edges, Reason, Sentence, Summary, Table, Terms


@dataclass(frozen=True, slots=True)
class SentenceScore:
    """One sentence's score, and whether it was selected."""

    sentence: Sentence
    chosen: bool
    #: None if it was not among the candidates that the summarizer ranked.
    score: float | None = None
    #: Its score on a scale from the page's lowest, 0, to its highest, 1.
    normalized_score: float = 0
    flaw: str = ""
    #: Why it was selected, or for the best other sentence why not. It is "" for the rest.
    why: str = ""

    @property
    def number(self) -> int:
        """Its 1-based position on the page."""
        return self.sentence.number + 1


@dataclass(frozen=True)
class Explanation:
    page: Page
    spec: SummarizerSpec
    #: The summary as it would be stored, after the entry hooks, or else why there is none.
    summary: str | None
    reason: str | None
    #: One for each sentence, in page order.
    sentence_scores: Sequence[SentenceScore]
    _source: Summary

    @cached_property
    def reasons(self) -> list[Reason]:
        try:
            return self._source.reasons()
        except Exception as error:  # A plugin's reasons run only now, outside the pipeline.
            cause = describe_error(error)
            raise GistmillError(f"{self.spec.name} cannot give its reasons: {cause}") from error

    @property
    def chosen(self) -> list[SentenceScore]:
        return [scored for scored in self.sentence_scores if scored.chosen]

    @property
    def ranked(self) -> list[SentenceScore]:
        return [scored for scored in self.sentence_scores if scored.score is not None]

    @property
    def explained_sentences(self) -> list[SentenceScore]:
        """The selected sentences, then the best other one."""
        return sorted((s for s in self.sentence_scores if s.why), key=lambda s: not s.chosen)

    def get_top_sentences(self, count: int) -> list[SentenceScore]:
        """Return at most `count` selected or top-scoring sentences, in page order."""
        candidates = [v for v in self.sentence_scores if v.chosen or v.score is not None]
        best = sorted(candidates, key=lambda scored: (not scored.chosen, -scored.normalized_score))
        return sorted(best[:count], key=lambda scored: scored.number)

    def as_summary_dict(self) -> dict[str, Any]:
        """Return the object that `compare --json` prints."""
        return {
            "url": self.page.url,
            "part": self.page.part,
            "title": self.page.title,
            "lang": self.page.lang,
            "summarizer": str(self.spec),
            "summary": self.summary,
            "reason": self.reason,
            "chosen": [scored.number for scored in self.chosen],
        }

    def as_dict(self) -> dict[str, Any]:
        """Return the object that `explain --json` prints."""
        sentences = [
            {
                "number": scored.number,
                "text": scored.sentence.text,
                "score": scored.score,
                "chosen": scored.chosen,
                "flaw": scored.flaw or None,
                "why": scored.why or None,
            }
            for scored in self.sentence_scores
        ]
        reasons = list(map(_reason_as_dict, self.reasons))
        return self.as_summary_dict() | {"sentences": sentences, "reasons": reasons}


def explain(pipeline: Pipeline, page: Page, spec: SummarizerSpec) -> Explanation:
    summary = pipeline.summarize_stage.summarize(page, spec)
    try:
        entry = pipeline.summarize_stage.build_entry_from_summary(page, spec, summary)
        text, reason = entry.summary, entry.reason
    except Drop as drop:
        text, reason = None, str(drop)
    return Explanation(page, spec, text, reason, _score_sentences(summary, spec.budget), summary)


def list_comparison_specs(pipeline: Pipeline, current: SummarizerSpec) -> list[SummarizerSpec]:
    """Return `current`, then every other summarizer with the same budget."""
    others = [name for name in pipeline.summarize_stage.registry if name != current.name]
    return [current, *(SummarizerSpec(name, budget=current.budget) for name in others)]


def collect_votes(explanations: Sequence[Explanation]) -> list[tuple[SentenceScore, list[bool]]]:
    """Return each sentence that any summarizer selected, with a flag for each summarizer."""
    rows = zip(*(explanation.sentence_scores for explanation in explanations), strict=True)
    votes = [(row[0], [scored.chosen for scored in row]) for row in rows]
    return [(scored, chosen) for scored, chosen in votes if any(chosen)]


def get_table_columns(
    table: Table, sentence_scores: Sequence[SentenceScore]
) -> dict[str, list[float]]:
    """Return a table's values for `sentence_scores`, omitting all-zero columns."""
    columns = {
        name: [values[scored.sentence.number] for scored in sentence_scores]
        for name, values in table.columns.items()
    }
    return {name: values for name, values in columns.items() if any(values)}


def _score_sentences(summary: Summary, budget: Budget) -> list[SentenceScore]:
    scores = {sentence.number: summary.scores[sentence.number] for sentence in summary.candidates}
    reasons = describe_selection(summary, budget)
    low, high = min(scores.values(), default=0), max(scores.values(), default=0)

    def score_sentence(sentence: Sentence) -> SentenceScore:
        chosen, why = sentence.number in summary.chosen, reasons.get(sentence.number, "")
        if (score := scores.get(sentence.number)) is None:
            return SentenceScore(sentence, chosen, why=why)
        normalized_score = (score - low) / (high - low) if high > low else 1
        flaw = "" if chosen else FLAWS.get(summary.document.get_quality(sentence), "")
        return SentenceScore(sentence, chosen, score, normalized_score, flaw, why)

    return list(map(score_sentence, summary.document.sentences))


def _reason_as_dict(reason: Reason) -> dict[str, Any]:
    match reason:
        case Terms(title, weights):
            return {"title": title, "terms": {term: float(w) for term, w in weights.items()}}
        case Table(title, columns):
            return {"title": title, "table": columns}
        case Edges(title, edges):
            return {"title": title, "edges": [(i + 1, j + 1, float(w)) for i, j, w in edges]}
