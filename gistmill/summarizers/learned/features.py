"""Language-independent features of sentences, stems and stem pairs, as named columns."""

from dataclasses import dataclass
from itertools import chain, repeat
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike

from gistmill.analysis.document import MAX_READ_CHARS, Document
from gistmill.analysis.matrix import Floats, Ints, Mask, safe_divide, scale_to_max, sum_by_group
from gistmill.analysis.sentence_quality import is_complete
from gistmill.page import TERM_LEVEL, Block
from gistmill.summarizers.centroid import compute_cosines, compute_weighted_centroid

Columns = dict[str, ArrayLike]
QUOTE_MARKS = frozenset('"“”„«»「」')
#: Only headings among this many leading blocks are used.
LABELLED_BLOCKS = 100
#: Cue weights are normalized by at least this sentence length.
MIN_CUE_SENTENCE_WORDS = 8


@dataclass(frozen=True, slots=True)
class Grams:
    """The stems, or the stem pairs, of the top sentences."""

    ids: Ints
    #: Whether each top sentence (row) contains each gram (column).
    incidence: Mask
    columns: Columns


@dataclass(frozen=True, slots=True)
class Shortlist:
    """The indices of the top sentences, and the outputs of the MLPs for every sentence."""

    top: Ints
    scores: Floats
    key_probabilities: Floats


def _is_label(block: Block) -> bool:
    """Return whether `block` is a heading, or a plain-text paragraph that acts as one."""
    if block.kind == "heading":
        return block.level != TERM_LEVEL
    return block.kind == "paragraph" and not is_complete(block.text)


def stack_columns(columns: Columns) -> Floats:
    """Return an array with one column per feature. A scalar is broadcast."""
    values = list(columns.values())
    features = np.empty((len(values), np.size(values[0])))
    for row, value in enumerate(values):
        features[row] = value
    return features.T


class FeatureExtractor:
    """Statistics of the candidate sentences, shared by the three MLPs."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.tokens = tokens = document.tokens
        self.size = len(document.sentences)
        self.lengths = np.bincount(tokens.rows, minlength=self.size)
        self.counts = np.bincount(tokens.columns)
        # Columns are numbered as they first appear, so a running maximum rises just at those words.
        self.first = np.maximum.accumulate(tokens.columns).searchsorted(np.arange(len(self.counts)))
        self.is_stop = tokens.is_stop[self.first]
        self.is_number = np.fromiter(map(str.isdigit, tokens.stems), bool).astype(float)
        self.binary = document.matrix.binarize()
        #: Makes the same stem a different cue in each language.
        self.salt = crc32(document.locale.code.encode())
        self.keys = document.stem_hashes ^ self.salt

        labels = filter(_is_label, document.page.blocks[:LABELLED_BLOCKS])
        label_text = " ".join([block.text for block in labels])[:MAX_READ_CHARS]
        self.in_labels = np.log1p(self._count_by_column(self._get_columns(label_text)))
        inner = (s.text[:MAX_READ_CHARS].split()[1:] for s in document.sentences)
        names = self._get_columns(" ".join(filter(str.istitle, chain.from_iterable(inner))))
        self.capitalized = np.minimum(self._count_by_column(names) / self.counts, 1)
        self.capitals = self.capitalized.mean()

        columns = self._get_columns(document.title[:MAX_READ_CHARS])
        self.has_title = len(columns) > 0
        self.in_title = self._count_by_column(columns) > 0
        are_known = (columns[:-1] >= 0) & (columns[1:] >= 0)
        self.title_pairs = self._get_pair_ids(columns[:-1], columns[1:])[are_known]

    def find_stems(self, text: str) -> Mask:
        """Return whether `text` has each column's stem."""
        return self._count_by_column(self._get_columns(text[:MAX_READ_CHARS])) > 0

    def _get_columns(self, text: str) -> Ints:
        """Return the column of each word's stem, or -1 if no candidate contains it."""
        stems = self.document.locale.stems(text)
        return np.fromiter(map(self.tokens.stems.get, stems, repeat(-1)), np.intp, len(stems))

    def _count_by_column(self, columns: Ints) -> Ints:
        return np.bincount(columns + 1, minlength=len(self.counts) + 1)[1:]

    def compute_cue_weights(self) -> Floats:
        """Return each token's weight in its sentence's cue score."""
        return np.asarray(np.maximum(self.lengths, MIN_CUE_SENTENCE_WORDS) ** -0.5)[
            self.tokens.rows
        ]

    def _get_pair_ids(self, left: Ints, right: Ints) -> Ints:
        return left * len(self.counts) + right

    def extract_sentence_features(self) -> Columns:
        document, tokens, size = self.document, self.tokens, self.size
        counts, position = document.matrix, np.arange(size)
        terms, x, binary = counts.sum_rows(), counts.normalize_rows(), self.binary
        distinct, frequency = binary.sum_rows(), counts.count_sentences_per_term()
        is_new = tokens.rows[self.first][counts.columns] == counts.rows
        recurrence = np.log(frequency[counts.columns])
        recurs_later = binary.sum_rows(recurrence * is_new)
        title = self.in_title & ~self.is_stop
        title_terms, rare_title = binary.dot(title.astype(float)), title * counts.compute_idf()
        tf_idf = counts.compute_tf_idf().normalize_rows()
        centrality = tf_idf.dot(tf_idf.sum_columns()) - (terms > 0)
        centroid = compute_cosines(x, compute_weighted_centroid(x))

        mean_length = len(tokens.words) / size

        texts, blocks, starts, numbers = zip(*document.sentences, strict=True)
        block, page_blocks = np.array(blocks), document.page.blocks
        block_size = block.searchsorted(block, "right") - block.searchsorted(block)
        gap = block - (-1, *blocks[:-1])
        return {
            "Closeness to the start": 1 / (1 + position),
            "Sentences before it (log)": np.log1p(position),
            "Share of the sentences before it": position / size,
            "Sentences ranked (log)": np.log(size),
            "Blocks before it (log)": np.log1p(np.minimum(block, 100)),
            "Opens a paragraph": np.equal(starts, 0),
            "Follows a heading or label": gap > 1,
            "Sentences in its paragraph (log)": np.log(block_size),
            "Share of the page in its first paragraph": block_size[0] / size,
            "Is in a list or quote": [page_blocks[i].kind != "paragraph" for i in blocks],
            "Words (log)": np.log1p(self.lengths),
            "Length, against the mean": np.minimum(self.lengths / mean_length, 4),
            "Share of non-stop words, above the page's": safe_divide(terms, self.lengths)
            - terms.sum() / len(tokens.words),
            "Share of numbers": safe_divide(counts.dot(self.is_number), terms),
            "Asks or exclaims": [text[-1] in "?!？！؟" for text in texts],
            "Is a quotation": [not QUOTE_MARKS.isdisjoint(text[:1] + text[-2:]) for text in texts],
            "The page has a title": self.has_title,
            "Share of the title's words": safe_divide(title_terms, title.sum()),
            "Share of its words in the title": safe_divide(title_terms, distinct),
            "Rare title words": scale_to_max(binary.dot(rare_title)),
            "Share of names, above the page's": safe_divide(counts.dot(self.capitalized), terms)
            - self.capitals,
            "Words that are in headings": safe_divide(counts.dot(self.in_labels), terms),
            "Labels per sentence on the page (log)": np.log((numbers[-1] + 1) / size),
            "Words per sentence on the page (log)": np.log1p(mean_length),
            "Sentences per paragraph on the page (log)": np.log(size / np.count_nonzero(gap)),
            "Similarity to the page's main terms": scale_to_max(centroid),
            "Similarity to other sentences, against the best": scale_to_max(
                centrality.clip(0).round(9)
            ),
            "Mean similarity to other sentences": centrality / size,
            "How often its words recur": safe_divide(binary.sum_rows(recurrence), distinct),
            "Share of its words that are new": safe_divide(binary.sum_rows(1.0 * is_new), distinct),
            "New words that recur later, against the best": scale_to_max(recurs_later),
            "How often its new words recur later": safe_divide(recurs_later, distinct),
        }

    def _extract_gram_features(self, grams: Ints, rows: Ints, shortlist: Shortlist) -> Grams:
        """Return the features common to stems and pairs, for those in the top sentences."""
        top, scores = shortlist.top, shortlist.scores
        index_in_top = np.full(self.size, -1)
        index_in_top[top] = np.arange(len(top))
        in_top = index_in_top[rows] >= 0
        top_grams, top_rows = grams[in_top], rows[in_top]
        is_in_top = np.bincount(top_grams) > 0
        gram_ids, gram_indices = np.flatnonzero(is_in_top), (is_in_top.cumsum() - 1)[top_grams]
        incidence = np.zeros((len(top), len(gram_ids)), bool)
        incidence[index_in_top[top_rows], gram_indices] = True
        best = np.zeros(len(gram_ids))
        np.maximum.at(best, gram_indices, scores[top_rows])
        columns: Columns = {
            "log count": np.log(np.bincount(grams)[gram_ids]),
            "early count": np.log1p(np.bincount(grams, 1 / (1 + rows))[gram_ids]),
            "scored count": np.log1p(
                np.bincount(grams, (scale_to_max(scores) ** 2)[rows])[gram_ids]
            ),
            "best sentence": best,
            "best relative sentence": safe_divide(best, scores.max()),
            "share of top sentences": np.bincount(gram_indices) / len(top),
            "log words on the page": np.log1p(len(self.tokens.rows)),
            "has a title": self.has_title,
            "key count": np.bincount(grams, shortlist.key_probabilities[rows])[gram_ids],
            "scored top count": np.log1p(scale_to_max(scores[top]) @ incidence),
        }
        return Grams(gram_ids, incidence, columns)

    def extract_stem_features(self, shortlist: Shortlist) -> Grams:
        tokens = self.tokens
        stems = self._extract_gram_features(tokens.columns, tokens.rows, shortlist)
        ids = stems.ids
        first = self.first[ids]
        first_row = tokens.rows[first]
        letters = np.fromiter(map(len, tokens.stems), float)
        title_words = (self.in_title & ~self.is_stop)[tokens.columns]
        title_neighbours = np.convolve(title_words, [1.0, 0, 1])[1:-1]
        last_rows = np.zeros(len(self.counts))
        np.maximum.at(last_rows, tokens.columns, tokens.rows.astype(float))

        def compute_share(stem_ids: Ints, values: Floats | Mask) -> Floats:
            """Return the mean of `values` over each stem's occurrences."""
            return (sum_by_group(stem_ids, values, len(self.counts)) / self.counts)[ids]

        columns: Columns = {
            "log first word": np.log1p(first),
            "first sentence": 1 / (1 + first_row),
            "log index in sentence": np.log1p(first - tokens.rows.searchsorted(first_row)),
            "in the title": self.in_title[ids],
            "beside a title term": compute_share(tokens.columns, title_neighbours),
            "in headings": self.in_labels[ids],
            "capitalized": self.capitalized[ids],
            "capitals on the page": self.capitals,
            "is a stop word": self.is_stop[ids],
            "is a number": self.is_number[ids],
            "log letters": np.log(letters[ids] / letters.mean()),
            "share of the site's pages": self.document.site_frequencies[ids],
            "has a template": bool(self.document.template),
            "span": (last_rows[ids] - first_row) / self.size,
            "log words per sentence": np.log(len(tokens.words) / self.size),
            "log words in first sentence": np.log1p(self.lengths[first_row]),
            "log title terms": np.log1p(np.count_nonzero(self.in_title)),
            "before a stop word": compute_share(tokens.columns[:-1], tokens.is_stop[1:]),
            "after a stop word": compute_share(tokens.columns[1:], tokens.is_stop[:-1]),
        }
        return Grams(ids, stems.incidence, stems.columns | columns)

    def extract_pair_features(self, shortlist: Shortlist, stems: Ints, logits: Floats) -> Grams:
        """Return pair features, given the `logits` of `stems`."""
        tokens = self.tokens
        within = tokens.rows[:-1] == tokens.rows[1:]
        in_order = self._get_pair_ids(tokens.columns[:-1], tokens.columns[1:])[within]
        keys, pair_indices = np.unique(in_order, return_inverse=True)
        pairs = self._extract_gram_features(pair_indices, tokens.rows[1:][within], shortlist)
        first = np.full(len(keys), len(pair_indices))
        np.minimum.at(first, pair_indices, np.arange(len(pair_indices)))
        keys, count = keys[pairs.ids], np.bincount(pair_indices)[pairs.ids]
        left, right = np.divmod(keys, len(self.counts))
        logit = sum_by_group(stems, logits, len(self.counts))
        columns: Columns = {
            "log first word": np.log1p(first[pairs.ids]),
            "in the title": (self.title_pairs[:, None] == keys).any(axis=0),
            "left stem": logit[left],
            "right stem": logit[right],
            "left is a stop word": self.is_stop[left],
            "right is a stop word": self.is_stop[right],
            "share of left": count / self.counts[left],
            "share of right": count / self.counts[right],
        }
        return Grams(keys, pairs.incidence, pairs.columns | columns)
