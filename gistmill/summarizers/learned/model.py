"""The trained components of the `learned` summarizer."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gistmill.analysis.document import Document
from gistmill.analysis.matrix import Floats, Ints
from gistmill.models.mlp import Mlp
from gistmill.models.weights import FeatureNames, load_weights, save_weights
from gistmill.page import Block, Page
from gistmill.summarizers.learned.features import FeatureExtractor, Shortlist
from gistmill.summarizers.learned.key_features import KeyFeatureExtractor

WEIGHTS_PATH = Path(__file__).with_name("learned.npz")


@dataclass(frozen=True, slots=True)
class Lexicon:
    """A logit bias for each common stem. Other stems, and other languages, have a bias of 0."""

    #: Stem hashes in ascending order.
    keys: Ints
    values: Floats

    def get_biases(self, keys: Ints) -> Floats:
        indices = self.keys[:-1].searchsorted(keys)
        return np.where(self.keys[indices] == keys, self.values[indices], 0)


@dataclass(frozen=True, slots=True)
class Model:
    key_sentence: Mlp[np.float64]
    #: Stems that mark a key sentence in some position, such as "is" after the title's words.
    key_cues: Lexicon
    sentences: Mlp[np.float64]
    #: Stems that raise a sentence's score, such as "propose", or lower it, such as "said".
    cues: Lexicon
    stems: Mlp[np.float64]
    #: Stems that summaries use more or less often than their counts predict.
    stem_biases: Lexicon
    pairs: Mlp[np.float64]


def get_feature_names() -> FeatureNames:
    """Return the inputs of each MLP, by extracting the features of a minimal page."""
    extractor = FeatureExtractor(Document(Page("", (Block("Two words."),))))
    shortlist = Shortlist(np.zeros(1, np.intp), np.ones(1), np.ones(1))
    stems = extractor.extract_stem_features(shortlist)
    pairs = extractor.extract_pair_features(shortlist, stems.ids, np.zeros(len(stems.ids)))
    sentence_features = list(extractor.extract_sentence_features())
    return {
        "key_sentence": [*sentence_features, *KeyFeatureExtractor(extractor).extract_features()],
        "sentences": sentence_features,
        "stems": list(stems.columns),
        "pairs": list(pairs.columns),
    }


@cache
def load_model(path: Path = WEIGHTS_PATH) -> Model:
    """Raises FeatureMismatchError if the file was trained on other features."""
    components: dict[str, Any] = {}
    for name, stored in load_weights(path, get_feature_names()).items():
        arrays = {
            key: array.astype(int if key == "keys" else float) for key, array in stored.items()
        }
        components[name] = Lexicon(**arrays) if "keys" in arrays else Mlp(**arrays)
    return Model(**components)


def save_model(model: Model, path: Path) -> None:
    components = {
        name: {
            key: a.astype(np.uint32 if key == "keys" else np.float32) for key, a in arrays.items()
        }
        for name, arrays in asdict(model).items()
    }
    save_weights(path, components, get_feature_names())
