"""Select the sentence that opens a summary."""

import numpy as np

from gistmill.analysis.document import Document
from gistmill.analysis.matrix import Floats, argsort_descending, sum_by_group
from gistmill.analysis.sentence_quality import SentenceQuality, has_terminator, is_lead_in
from gistmill.entry import Budget
from gistmill.models.mlp import Mlp
from gistmill.summarizers.budget import RemainingBudget
from gistmill.summarizers.learned.key_features import KeyFeatureExtractor
from gistmill.summarizers.learned.model import Lexicon

MAX_OPENERS = 3
#: A sentence that must be truncated is selected only if it is this many times as probable.
TRUNCATION_PENALTY = 8
#: The description opens the summary if the page has a key sentence with less than this probability.
MIN_KEY_PROBABILITY = 0.5
MIN_DESCRIPTION_CHARS = 50


def compute_key_probabilities(
    mlp: Mlp[np.float64],
    cues: Lexicon,
    extractor: KeyFeatureExtractor,
    table: Floats,
    key_table: Floats,
) -> Floats:
    """Return a softmax over the sentences and one more class, that the page has no key sentence."""
    rows, hashes, weights = extractor.extract_cues()
    logits = mlp.compute_logits(np.hstack([table[: extractor.size], key_table]))
    logits += sum_by_group(rows, cues.get_biases(hashes) * weights, extractor.size)
    odds = np.zeros(len(table))
    odds[: extractor.size] = np.exp(logits.clip(-30, 30)) * extractor.may_open
    probabilities: Floats = odds / (1 + odds.sum())
    return probabilities


def select_openers(document: Document, probabilities: Floats, budget: Budget) -> list[int]:
    """Return the indices of the sentences that may open the summary, the most probable first.

    A sentence that nothing can follow, as it is too long or leads into a list, is returned alone.
    """
    remaining, values = RemainingBudget(budget, document), probabilities.copy()
    if budget.max_chars is None and budget.max_words is None:
        # A budget of only `max_sentences` asks for exactly that many, so enough must follow.
        qualities = np.array(list(map(document.get_quality, document.sentences)))
        usable = np.flatnonzero(qualities <= SentenceQuality.DEPENDENT)[
            -(budget.max_sentences or 1) :
        ]
        values[usable[0] + 1 if len(usable) else len(values) :] = 0
    texts = {i: document.sentences[i].text for i in np.flatnonzero(values).tolist()}
    oversized = [i for i, text in texts.items() if not remaining.fits(text)]
    values[oversized] /= TRUNCATION_PENALTY
    ranked = [i for i in argsort_descending(values)[:MAX_OPENERS].tolist() if values[i]]
    extensible = [i for i in ranked if i not in oversized and not is_lead_in(texts[i])]
    return extensible if extensible[:1] == ranked[:1] else ranked[:1]


def should_use_description(document: Document, probabilities: Floats) -> bool:
    """Return whether the page has no key sentence, and a description of its title's subject."""
    description, locale = document.description, document.locale
    is_sentence = len(description) >= MIN_DESCRIPTION_CHARS and has_terminator(description)
    if probabilities.sum() >= MIN_KEY_PROBABILITY or not is_sentence:
        return False
    title_stems = {locale.stem(w) for w in locale.words(document.title) if not locale.is_stop(w)}
    return 2 * len(title_stems.intersection(locale.stems(description))) >= len(title_stems)
