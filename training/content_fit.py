"""Fit the main-content classifier: two networks and the vectors of markup words."""

from collections import Counter, defaultdict

import numpy as np
from scipy import sparse

from gistmill.models.mlp import Mlp, sigmoid
from gistmill.processors.html.classifier.context import extract_context_features
from gistmill.processors.html.classifier.features import Features, stack_columns
from gistmill.processors.html.classifier.label_hashing import HashedLabels
from gistmill.processors.html.classifier.model import Classifier, LabelEmbedding
from training.content_data import Example
from training.optimization import Adam, backpropagate, fold_standardization, get_parameters

#: A word gets a vector only if this many sites use it, which prevents overfitting to one site.
MIN_SITES_PER_WORD = 40
DIMENSIONS = 8
FIRST_UNITS = 64
SECOND_UNITS = 48
BATCH = 512
FIRST_STEPS = 3000
SECOND_STEPS = 1500
LEARNING_RATE = 0.004
#: Two thousand pages are few. Without strong decay and dropout, the networks memorise them.
DECAY = 1.0
VECTOR_DECAY = 3.0
WORD_DROPOUT = 0.4
UNIT_DROPOUT = 0.2
#: The fraction of blocks that are trained without labels, since many pages have none.
BAG_DROPOUT = 0.25
#: Large for Adam, so that a rare word's vector moves less than a common one's.
EPSILON = 2e-4


def fit(examples: list[Example], seed: int = 0) -> Classifier:
    rng = np.random.default_rng(seed)
    examples = [e for page in examples for e in (page, page.plain) if e and e.weights.any()]
    pages = [example.features for example in examples]
    embedding = _initialize_embedding(examples, rng)
    per_page = [_build_label_matrices(page, embedding) for page in pages]
    bags = [sparse.vstack(column, "csr") for column in zip(*per_page, strict=True)]
    numeric = np.vstack([page.numeric for page in pages])
    labels = np.concatenate([example.labels for example in examples]).astype(np.float32)
    weights = np.concatenate([example.weights for example in examples])

    def sample_batches(steps: int) -> np.ndarray:
        return rng.choice(len(labels), (steps, BATCH), p=weights / weights.sum())

    vectors = embedding.vectors
    first = _train(numeric, bags, vectors, labels, sample_batches(FIRST_STEPS), FIRST_UNITS, rng)
    # The first MLP has fitted these pages. Word dropout simulates its errors on unseen pages.
    embedded = [_drop_words(bag, rng) @ vectors for bag in bags]
    hidden = first.compute_hidden(np.hstack([numeric, *embedded]))
    page_ends = np.cumsum([len(page.size) for page in pages])[:-1]
    probabilities = np.split(sigmoid(first.compute_output(hidden)), page_ends)
    contexts = map(extract_context_features, pages, probabilities, strict=True)
    inputs = np.hstack([hidden, np.vstack(list(map(stack_columns, contexts)))])
    second = _train(inputs, [], vectors, labels, sample_batches(SECOND_STEPS), SECOND_UNITS, rng)
    return Classifier(embedding, first, second)


def _initialize_embedding(examples: list[Example], rng) -> LabelEmbedding:
    used = defaultdict(set)
    for example in examples:
        for bags in (example.features.container_labels, example.features.inline_labels):
            used[example.site].update(bags.words.tolist())
    sites = Counter(word for words in used.values() for word in words)
    words = np.array(sorted(word for word in sites if sites[word] >= MIN_SITES_PER_WORD), np.int32)
    return LabelEmbedding(words, rng.normal(0, 0.01, (len(words), DIMENSIONS)).astype(np.float32))


def _build_label_matrices(page: Features, embedding: LabelEmbedding) -> list[sparse.csr_array]:
    """The word inputs of `Classifier.predict`, as matrices to multiply the vectors by."""
    tree, blocks = page.tree, len(page.size)
    groups = _build_count_matrix(page.container_labels, embedding, len(tree.parent))
    spans = tree.end - tree.start
    members = np.arange(spans.sum()) - np.repeat(np.cumsum(spans) - tree.end, spans)
    incidence = sparse.csc_array(
        (np.repeat(page.label_weights, spans), members, np.append(0, np.cumsum(spans))),
        shape=(blocks, len(spans)),
    )
    return [
        groups[tree.block_group] + _build_count_matrix(page.inline_labels, embedding, blocks),
        groups[tree.ancestors[:, 0]],
        incidence.tocsr() @ groups,
    ]


def _build_count_matrix(
    bags: HashedLabels, embedding: LabelEmbedding, size: int
) -> sparse.csr_array:
    rows = embedding.rows[bags.words]
    owners, columns = bags.owners[rows > 0], rows[rows > 0] - 1
    values = np.bincount(owners)[owners].astype(np.float32) ** -0.5
    return sparse.csr_array((values, (owners, columns)), shape=(size, len(embedding.words)))


def _drop_words(matrix: sparse.csr_array, rng) -> sparse.csr_array:
    values = matrix.data * _sample_dropout_mask(matrix.nnz, WORD_DROPOUT, rng)
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def _sample_dropout_mask(shape, fraction: float, rng) -> np.ndarray:
    return (rng.random(shape, np.float32) >= fraction) / np.float32(1 - fraction)


def _train(numeric, bags, vectors, labels, batches, units: int, rng) -> Mlp:
    """Minimise log loss. If there are `bags`, `vectors` are trained too, in place."""
    sample = numeric[batches[:100].ravel()]
    mean, std = sample.mean(axis=0), sample.std(axis=0) + np.float32(0.1)
    dense = numeric.shape[1]
    width = dense + DIMENSIONS * len(bags)
    network = Mlp(
        rng.normal(0, width**-0.5, (width, units)).astype(np.float32),
        np.zeros(units, np.float32),
        rng.normal(0, units**-0.5, units).astype(np.float32),
        np.zeros(1, np.float32),
    )
    optimizers = [Adam(array, DECAY, EPSILON) for array in get_parameters(network)]
    optimizers += [Adam(vectors, VECTOR_DECAY, EPSILON)] if bags else []
    for step, batch in enumerate(batches):
        words = [_drop_words(bag[batch], rng) for bag in bags]
        has_words = rng.random((BATCH, 1)) >= BAG_DROPOUT
        standardized = (numeric[batch] - mean) / std
        inputs = np.hstack([standardized, *(bag @ vectors * has_words for bag in words)])
        mask = _sample_dropout_mask((BATCH, units), UNIT_DROPOUT, rng)
        gradients, hidden_gradient = backpropagate(network, inputs, labels[batch], mask)
        if bags:
            parts = np.hsplit(hidden_gradient @ network.weights[dense:].T * has_words, len(bags))
            gradients.append(sum(bag.T @ part for bag, part in zip(words, parts, strict=True)))
        for optimizer, gradient in zip(optimizers, gradients, strict=True):
            optimizer.apply_gradient(gradient, LEARNING_RATE * (1 - step / len(batches)))
    fold_standardization(network, mean, std)
    return network
