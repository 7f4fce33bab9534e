"""Two MLPs that give each block a probability of being main content.

The first classifies a block from its own features. The second also receives the first's
probabilities for the surrounding blocks. `training/content.py` fits the weights.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gistmill.models.mlp import Mlp, sigmoid
from gistmill.models.weights import FeatureNames, load_weights
from gistmill.processors.html.classifier.container_tree import Floats, Ints
from gistmill.processors.html.classifier.context import extract_context_features
from gistmill.processors.html.classifier.features import Features, extract_features, stack_columns
from gistmill.processors.html.classifier.label_hashing import HASH_BITS, HashedLabels
from gistmill.processors.html.segmenter import segment_text
from gistmill.processors.html.tree import parse_html

WEIGHTS_PATH = Path(__file__).with_name("weights.npz")


@dataclass(frozen=True)
class LabelEmbedding:
    """A vector for each label word that many sites use."""

    words: Ints
    vectors: Floats

    @cached_property
    def rows(self) -> NDArray[np.uint16]:
        """A table from word hash to 1-based row of `vectors`, with 0 for an unknown word."""
        rows = np.zeros(1 << HASH_BITS, np.uint16)
        rows[self.words] = np.arange(1, len(self.words) + 1)
        return rows

    def embed(self, labels: HashedLabels, owner_count: int) -> Floats:
        """Return the sum of each owner's word vectors, divided by √(word count)."""
        rows = self.rows[labels.words]
        is_known = rows > 0
        counts = np.bincount(labels.owners[is_known], minlength=owner_count)
        nonempty = np.flatnonzero(counts)
        sums = np.zeros((owner_count, self.vectors.shape[1]), np.float32)
        vectors = self.vectors.take(rows[is_known] - 1, axis=0)
        sums[nonempty] = np.add.reduceat(vectors, (np.cumsum(counts) - counts)[nonempty])
        sums /= np.sqrt(np.maximum(counts, 1), dtype=np.float32)[:, None]
        return sums


@dataclass(frozen=True)
class Classifier:
    labels: LabelEmbedding
    first: Mlp[np.float32]
    second: Mlp[np.float32]

    def predict(self, features: Features) -> Floats:
        """Return each block's probability of being main content."""
        tree = features.tree
        groups = self.labels.embed(features.container_labels, len(tree.parent))
        inline = self.labels.embed(features.inline_labels, len(features.size))
        inputs = [
            features.numeric,
            groups[tree.block_group] + inline,
            groups[tree.ancestors[:, 0]],
            tree.sum_over_ancestors(groups * features.label_weights[:, None])[tree.block_group],
        ]
        hidden = self.first.compute_hidden(np.hstack(inputs))
        context = extract_context_features(features, sigmoid(self.first.compute_output(hidden)))
        return sigmoid(self.second.compute_logits(np.hstack([hidden, stack_columns(context)])))


def get_feature_names() -> FeatureNames:
    """Return the named inputs of each MLP, by extracting the features of a minimal page."""
    features = extract_features(segment_text(parse_html("text")), "", "")
    context = extract_context_features(features, features.size)
    return {"first": features.names, "second": list(context)}


@cache
def load_classifier(path: Path = WEIGHTS_PATH) -> Classifier:
    """Raises FeatureMismatchError if the file was trained on other features."""
    arrays = load_weights(path, get_feature_names())
    return Classifier(
        LabelEmbedding(**arrays["labels"]), Mlp(**arrays["first"]), Mlp(**arrays["second"])
    )
