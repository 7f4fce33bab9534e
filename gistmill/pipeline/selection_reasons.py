"""Say in words why each sentence of a summary was selected, and why the best other one was not."""

from gistmill.analysis.sentence_quality import SentenceQuality
from gistmill.entry import Budget
from gistmill.summarizers import Sentence, Summary
from gistmill.summarizers.budget import RemainingBudget, get_effective_budget

#: The description of each quality that excludes a sentence regardless of its score.
FLAWS = {
    SentenceQuality.DEPENDENT: "needs the sentence before it",
    SentenceQuality.DEFINITION: "part of a reference entry",
    SentenceQuality.WEAK: "unfinished, very short or an aside",
    SentenceQuality.FRAGMENT: "a label, not a sentence",
    SentenceQuality.BOILERPLATE: "boilerplate",
    SentenceQuality.NON_TEXT: "code or markup",
}


def describe_selection(summary: Summary, budget: Budget) -> dict[int, str]:
    """Return a reason by sentence number, for the selected sentences and the best other one."""
    ranked = sorted(summary.candidates, key=lambda sentence: -summary.scores[sentence.number])
    chosen = [summary.document.sentences[number] for number in summary.chosen]
    reasons = {sentence.number: _describe_chosen(summary, sentence, ranked) for sentence in chosen}
    if best_unselected := next((sentence for sentence in ranked if sentence not in chosen), None):
        is_higher = any(
            summary.scores[s.number] < summary.scores[best_unselected.number] for s in chosen
        )
        comparison = (
            "Scored higher" if is_higher else "Scored next best" if chosen else "Scored best"
        )
        reasons[best_unselected.number] = (
            f"{comparison}, but {_describe_rejection(summary, best_unselected, chosen, budget)}."
        )
    return reasons


def _describe_chosen(summary: Summary, sentence: Sentence, ranked: list[Sentence]) -> str:
    description = summary.describe_score(sentence)
    reason = f"{description[0].upper()}{description[1:]}. " if description else ""
    if sentence.text not in (summary.text or ""):
        return f"{reason}It is longer than the budget, so it was cut."
    if sentence == summary.key_sentence:
        return reason.strip()
    if sentence not in ranked:
        return (
            "Continues the list that the summary introduces."
            if summary.key_sentence
            else "No ranked sentence was usable."
        )
    return f"{reason}Its score ranks {ranked.index(sentence) + 1} of {len(ranked)}."


def _describe_rejection(
    summary: Summary, sentence: Sentence, chosen: list[Sentence], budget: Budget
) -> str:
    document, key_sentence = summary.document, summary.key_sentence
    if not chosen and summary.text:
        return "the page's own description was used instead"
    quality = document.get_quality(sentence)
    if quality is SentenceQuality.DEPENDENT and sentence.number - 1 not in summary.chosen:
        return FLAWS[quality]
    if quality > max([SentenceQuality.DEPENDENT, *map(document.get_quality, chosen)]):
        return f"is {FLAWS[quality]}"
    if any(other.text.casefold() == sentence.text.casefold() for other in chosen):
        return "repeats a sentence of the summary"
    if key_sentence and sentence.number < key_sentence.number:
        return (
            f"comes before sentence {key_sentence.number + 1}, which says better what the page is"
        )
    remaining = RemainingBudget(get_effective_budget(budget, document.page), document)
    for text in document.locale.sentences(summary.text or ""):
        remaining.consume(text)
    if limit := remaining.describe_exceeded_limit(sentence.text):
        return f"did not fit in the {limit} left"
    return "adds too little to the sentences that were chosen"
