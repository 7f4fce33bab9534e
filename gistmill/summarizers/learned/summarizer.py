"""The default summarizer: the page's key sentence, then the sentences that add the most to it.

One MLP finds the key sentence, and another scores the leading sentences. Two more give each stem
and stem pair of the top sentences its probability of being in a summary. A beam search then extends
a probable key sentence to the highest expected F-measure. `training.summaries_learned` fits them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from msgspec import Meta

from gistmill.analysis.document import Document, Sentence
from gistmill.analysis.matrix import Floats, Ints, Mask, argsort_descending, sum_by_group
from gistmill.analysis.sentence_quality import SentenceQuality, is_lead_in
from gistmill.entry import Budget
from gistmill.models.mlp import sigmoid
from gistmill.summarizers.base import Ranking, Reason, Summarizer, Table, Terms
from gistmill.summarizers.budget import RemainingBudget
from gistmill.summarizers.learned.coverage import CoverageSearch
from gistmill.summarizers.learned.features import FeatureExtractor, Shortlist, stack_columns
from gistmill.summarizers.learned.key_features import KeyFeatureExtractor
from gistmill.summarizers.learned.key_sentence import (
    compute_key_probabilities,
    select_openers,
    should_use_description,
)
from gistmill.summarizers.learned.model import Lexicon, Model, load_model

#: The shortlist has this many more sentences than fit in the budget.
EXTRA_CANDIDATES = 9
#: With a longer shortlist any selection covers the probable words, so scores alone decide.
MAX_SEARCHED_SENTENCES = 60
NEAR_TIE_RATIO = 1 / 3


@dataclass(frozen=True)
class Learned(Summarizer):
    #: How many partial summaries the search keeps at each step.
    beam: Annotated[int, Meta(ge=1, le=100)] = 8
    model: Model = field(default_factory=load_model, init=False, repr=False, compare=False)

    def select_candidates(self, document: Document, budget: Budget) -> Document:
        return document.get_lead(3 * document.estimate_sentence_count(budget))

    def rank(self, document: Document, budget: Budget) -> Ranking:
        if not document.tokens.words:
            return Ranking(np.zeros(len(document.sentences)))
        extractor = FeatureExtractor(document)
        key_extractor = KeyFeatureExtractor(extractor)
        features, key_features = (
            extractor.extract_sentence_features(),
            key_extractor.extract_features(),
        )
        table, key_table = stack_columns(features), stack_columns(key_features)
        cues = compute_cue_scores(extractor, self.model.cues)
        scores = sigmoid(self.model.sentences.compute_logits(table) + cues) * self.compute_prior(
            document
        )
        key_probabilities = compute_key_probabilities(
            self.model.key_sentence, self.model.key_cues, key_extractor, table, key_table
        )
        openers = select_openers(document, key_probabilities, budget)
        top = select_shortlist(document, scores, budget, openers)

        stem_probabilities = np.zeros(len(extractor.counts))
        if 1 < len(top) <= MAX_SEARCHED_SENTENCES and not _fits_budget(document, top, budget):
            incidence, probabilities, stem_probabilities = self._predict_grams(
                extractor, Shortlist(top, scores, key_probabilities)
            )
            search = CoverageSearch(document, top, incidence, probabilities, budget)
            pick = search.search(
                self.beam, np.array([i in openers for i in top]), key_probabilities[top]
            )
        else:
            # With room for everything, an earlier sentence need be only nearly as probable.
            threshold = key_probabilities[openers[:1]].sum() * NEAR_TIE_RATIO
            opener = min((i for i in openers if key_probabilities[i] >= threshold), default=None)
            pick = [] if opener is None else _list_followers(document, top, opener)
        key = next(iter(pick or openers), None)
        term_weights = stem_probabilities * ~extractor.is_stop

        def list_reasons() -> Iterator[Reason]:
            yield Table(
                "Probability of saying what the page is about, from 0 to 1",
                {"Key sentence": key_probabilities.tolist()},
            )
            if term_weights.any():
                title = "Probability of each word being in a summary, from 0 to 1"
                yield Terms.from_weights(title, document, term_weights)
            padded = np.pad(key_table, ((0, len(table) - len(key_table)), (0, 0)))
            columns = zip(
                [*features, *key_features], np.hstack([table, padded]).T.tolist(), strict=True
            )
            yield Table(
                "What the model measured",
                {"Wording typical of summaries": cues.tolist(), **dict(columns)},
            )

        def describe_score(index: int) -> str:
            if index == key:
                return key_extractor.describe_key_sentence(index)
            description = document.describe_terms(
                index, term_weights, "the words that a summary needs"
            )
            return description or "reads on from the opening sentence"

        return Ranking(
            scores + (1 - scores) * key_probabilities,
            pick=pick,
            reasons=list_reasons,
            starts_with_description=should_use_description(document, key_probabilities),
            key_sentence=key,
            describe_score=describe_score,
        )

    def _predict_grams(
        self, extractor: FeatureExtractor, shortlist: Shortlist
    ) -> tuple[Mask, Floats, Floats]:
        """Return the grams of each top sentence, their probabilities, and those by stem."""
        stems = extractor.extract_stem_features(shortlist)
        logits = self.model.stems.compute_logits(stack_columns(stems.columns))
        logits += self.model.stem_biases.get_biases(extractor.keys[stems.ids])
        pairs = extractor.extract_pair_features(shortlist, stems.ids, logits)
        pair_logits = self.model.pairs.compute_logits(stack_columns(pairs.columns))
        probabilities = sigmoid(np.concatenate([logits, pair_logits]))
        return (
            np.concatenate([stems.incidence, pairs.incidence], axis=1),
            probabilities,
            sum_by_group(stems.ids, probabilities[: len(logits)], len(extractor.counts)),
        )


def _fits_budget(document: Document, top: Ints, budget: Budget) -> bool:
    """Return whether all `top` sentences fit in `budget`, so that no search is needed."""
    remaining = RemainingBudget(budget, document)
    for i in top.tolist():
        if not remaining.fits(document.sentences[i].text):
            return False
        remaining.consume(document.sentences[i].text)
    return True


def compute_cue_scores(extractor: FeatureExtractor, cues: Lexicon) -> Floats:
    tokens = extractor.tokens
    biases = cues.get_biases(extractor.keys)[tokens.columns] * extractor.compute_cue_weights()
    return sum_by_group(tokens.rows, biases, extractor.size)


def select_shortlist(
    document: Document, scores: Floats, budget: Budget, openers: list[int]
) -> Ints:
    """Return `openers` and the distinct top-scoring sentences that may follow, in page order."""
    if not openers or is_lead_in((first := document.sentences[openers[0]]).text):
        return np.array(openers, np.intp)
    remaining = RemainingBudget(budget, document)
    remaining.consume(min((document.sentences[i].text for i in openers), key=len))
    size, start = document.estimate_sentence_count(budget) + EXTRA_CANDIDATES, min(openers) + 1
    indices_by_text = {document.sentences[i].text: i for i in reversed(openers)}
    successors = [i + 1 for i in openers if i + 1 < len(scores)]
    for i in (*successors, *(start + argsort_descending(scores[start:])).tolist()):
        sentence = document.sentences[i]
        if remaining.fits(sentence.text) and _may_follow(document, sentence, first):
            indices_by_text.setdefault(sentence.text, i)
            if len(indices_by_text) >= size:
                break
    return np.sort(np.fromiter(indices_by_text.values(), np.intp))


def _list_followers(document: Document, top: Ints, opener: int) -> list[int]:
    """Return `opener` and every `top` sentence that may follow it."""
    pick, sentences = [opener], document.sentences
    for i in top[top > opener].tolist():
        is_standalone = document.get_quality(sentences[i]) is SentenceQuality.STANDALONE
        is_adjacent = sentences[i].number == sentences[pick[-1]].number + 1
        if is_standalone or (
            is_adjacent and _may_follow(document, sentences[i], sentences[opener])
        ):
            pick.append(i)
    return pick


def _may_follow(document: Document, sentence: Sentence, first: Sentence) -> bool:
    """A reference entry's sentence may follow only one that opens the same entry."""
    quality = document.get_quality(sentence)
    if quality is SentenceQuality.DEFINITION:
        blocks = document.page.blocks[first.block : sentence.block]
        return not any(block.kind == "heading" for block in blocks)
    return quality <= SentenceQuality.DEPENDENT
