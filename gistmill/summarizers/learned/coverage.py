"""Beam search for the sentences with the highest expected F-measure within a budget."""

import numpy as np

from gistmill.analysis.document import Document, Sentence
from gistmill.analysis.matrix import Floats, Ints, Mask
from gistmill.analysis.sentence_quality import SentenceQuality
from gistmill.entry import Budget
from gistmill.summarizers.budget import RemainingBudget

#: A reference summary's length, as a fraction of a budget of typical size.
REFERENCE_FRACTION = 0.7
TYPICAL_SENTENCE_COUNT = 5
#: The model is trained on short summaries, so a larger budget is scaled up to be filled.
REFERENCE_GROWTH_EXPONENT = 1.5
#: The reward for a further sentence, per unit of its probability of being the key sentence.
KEY_REWARD = 0.5
#: The exponent of the first sentence's key probability.
OPENING_EXPONENT = 0.45
#: Readers prefer a second sentence to a summary that is shorter than this fraction of its budget.
MIN_FILLED_FRACTION = 0.33
#: Likewise if that sentence continues the paragraph.
MIN_FILLED_FRACTION_IN_PARAGRAPH = 0.6
#: The penalty for each gap in a summary.
GAP_PENALTY = 0.035
#: The additional penalty for a sentence from a later section, whose context is missing.
SECTION_PENALTY = 0.03
#: Likewise for each doubling of its distance from the start, in units of this many sentences.
DISTANCE_PENALTY, NEAR_SENTENCE_COUNT = 0.02, 8


class CoverageSearch:
    """`incidence` marks the grams of each `top` sentence, and `probabilities` weights them.

    `top` is in page order.
    """

    def __init__(
        self, document: Document, top: Ints, incidence: Mask, probabilities: Floats, budget: Budget
    ) -> None:
        self._top = top
        # Most grams occur in one sentence, so their gain is independent of the selection.
        is_shared = incidence.sum(axis=0) > 1
        self._unshared_gain = incidence @ (probabilities * ~is_shared)
        self._incidence, self._probabilities = (
            incidence[:, is_shared].astype(float),
            probabilities[is_shared],
        )
        sentences = [document.sentences[i] for i in top.tolist()]
        self._words = np.array([len(document.words(sentence)) for sentence in sentences], float)

        remaining = RemainingBudget(budget, document)
        self._costs = np.array(
            [remaining.measure_cost(sentence.text) for sentence in sentences], float
        )
        self._limits = np.array(remaining.limits, float)
        words_in_budget = (self._limits / self._costs.sum(axis=0).clip(1)).min() * self._words.sum()
        scale = max(1, document.estimate_sentence_count(budget) / TYPICAL_SENTENCE_COUNT)
        self._reference = REFERENCE_FRACTION * words_in_budget * scale**REFERENCE_GROWTH_EXPONENT
        # A budget of only `max_sentences` asks for exactly that many.
        self._must_fill = budget.max_chars is None and budget.max_words is None

        numbers = np.array([sentence.number for sentence in sentences])
        qualities = np.array(list(map(document.get_quality, sentences)))
        self._is_standalone = qualities == SentenceQuality.STANDALONE
        self._may_follow = qualities <= SentenceQuality.DEFINITION
        self._precedes = (numbers[:, None] + 1 == numbers).astype(float)
        blocks = np.array([sentence.block for sentence in sentences])
        self._min_filled_fractions = np.where(
            blocks != (-1, *blocks[:-1]), MIN_FILLED_FRACTION, MIN_FILLED_FRACTION_IN_PARAGRAPH
        )
        self._gap_penalties = _compute_gap_penalties(document, sentences, scale)

    def search(self, width: int, openers: Mask, key_probabilities: Floats) -> list[int]:
        """Maximize Σ probabilities of the covered grams / (summary words + reference words).

        This is proportional to the expected F-measure against a reference summary. It is weighted
        by the key probabilities of the first sentence, one of `openers`, and of the others.
        """
        rewards = KEY_REWARD * key_probabilities
        opening_weights = key_probabilities**OPENING_EXPONENT * np.exp(self._gap_penalties)
        beam = np.zeros((1, len(self._top)))
        values = self._score_extensions(beam) * np.exp(rewards) * opening_weights * openers
        best, best_value = beam[0], 0.0
        while (values := values.round(9)).max() > (0 if self._must_fill else best_value):
            beam = _extend_beam(beam, values, width)
            best, best_value = beam[0], values.max()
            first = beam.argmax(axis=1)[:, None]
            follows_first = (np.arange(len(self._top)) > first) & self._may_follow
            is_allowed = (
                follows_first & (beam == 0) & (self._is_standalone + beam @ self._precedes > 0)
            )
            weights = opening_weights[first] * np.exp((beam @ rewards)[:, None] + rewards)
            values = self._score_extensions(beam) * weights * is_allowed
        return list(self._top[self._continue_if_short(best) > 0].tolist())

    def _continue_if_short(self, selection: Floats) -> Floats:
        """Return `selection`, with the next sentence if it uses little of the budget."""
        if not selection.any():
            return selection
        used = selection @ self._costs
        is_short = (used / self._limits).max() < self._min_filled_fractions
        is_next = self._precedes[np.flatnonzero(selection)[-1]] * self._may_follow * is_short
        extended: Floats = selection + is_next * (used + self._costs <= self._limits).all(axis=1)
        return extended

    def _score_extensions(self, beam: Floats) -> Floats:
        """Return the objective for each partial summary (row) and added sentence (column)."""
        is_covered = beam @ self._incidence > 0
        covered = is_covered @ self._probabilities + beam @ self._unshared_gain
        added = (~is_covered * self._probabilities) @ self._incidence.T + self._unshared_gain
        words = (beam @ self._words)[:, None] + self._words

        follows = beam @ self._precedes
        gap = self._gap_penalties * (1 - follows)
        # A new sentence may also close the gap before one that is in already.
        penalties = (gap * beam).sum(axis=1, keepdims=True) + gap - (gap * beam) @ self._precedes.T

        fits = (self._costs.T[:, None] <= (self._limits - beam @ self._costs).T[:, :, None]).all(0)
        values = (covered[:, None] + added) * np.exp(-penalties) / (words + self._reference)
        allowed_values: Floats = np.where(fits, values, 0)
        return allowed_values


def _compute_gap_penalties(document: Document, sentences: list[Sentence], scale: float) -> Floats:
    """Return each sentence's penalty when its predecessor is not in the summary."""
    blocks = document.page.blocks
    indices = range(sentences[0].block, sentences[-1].block)
    headings = [i for i in indices if blocks[i].kind == "heading"]
    sections = np.searchsorted(headings, [sentence.block for sentence in sentences])
    distances = np.array([sentence.number for sentence in sentences]) - sentences[0].number
    jumps = SECTION_PENALTY * np.log2(1 + sections) + DISTANCE_PENALTY * np.log2(
        1 + distances / NEAR_SENTENCE_COUNT
    )
    return np.asarray(GAP_PENALTY / scale**2 + jumps / scale)


def _extend_beam(beam: Floats, values: Floats, width: int) -> Floats:
    """Return the best `width` distinct sets that add one sentence to a set in `beam`."""
    # Two parents can make the same set, and then give it the same value.
    distinct, indices = np.unique(-values, return_index=True)
    parents, added = np.divmod(indices[distinct < 0][:width], beam.shape[1])
    extended: Floats = beam[parents]
    extended[np.arange(len(added)), added] = 1
    return extended
