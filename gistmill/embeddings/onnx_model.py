"""Text vectors from an ONNX sentence-embedding model. It requires the `semantic` extra."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gistmill.errors import ConfigError, MissingExtraError
from gistmill.locales import LOCALES, locale_for

if TYPE_CHECKING:
    from gistmill.analysis.document import Document

type Vectors = NDArray[np.float32]

#: Attention is quadratic in the length, and such models are trained on short passages.
MAX_TOKENS, MAX_CHARS = 192, 1500
#: Texts are batched by length, to minimize padding.
BATCH_SIZE = 4
#: Multilingual models have 100,000 tokens or more, and others about a third of that.
MIN_MULTILINGUAL_VOCABULARY = 100_000


class EmbeddingModel:
    """A model in a directory or on the Hugging Face hub."""

    def __init__(
        self,
        model: str,
        *,
        prefers_quantized: bool = False,
        may_download: bool = True,
        thread_count: int = 1,
    ) -> None:
        try:
            import onnxruntime  # type: ignore[import-untyped]
            from huggingface_hub import hf_hub_download
            from tokenizers import Tokenizer, Truncation
        except ImportError:
            raise MissingExtraError("an embedding model", "semantic") from None

        def resolve_file(name: str) -> str:
            if not Path(model).is_dir():
                return str(hf_hub_download(model, name, local_files_only=not may_download))
            nested = Path(model, name)
            return str((nested if nested.exists() else Path(model, nested.name)).resolve(True))

        def resolve_weights() -> str:
            with suppress(Exception):
                if prefers_quantized:
                    return resolve_file("onnx/model_quantized.onnx")
            return resolve_file("onnx/model.onnx")

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = thread_count, 1
        try:
            tokenizer = Tokenizer.from_file(resolve_file("tokenizer.json"))
            self._session = onnxruntime.InferenceSession(
                resolve_weights(), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # All three libraries raise bare exceptions.
            cause = str(error).strip().partition("\n")[0]
            raise ConfigError(
                f"cannot load the embedding model {model!r}, which needs tokenizer.json"
                f" and onnx/model.onnx: {cause}"
            ) from None
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

    def detect_language(self) -> str:
        """Return the locale with the most stop words as single tokens, or "" if multilingual."""
        if self._tokenizer.get_vocab_size() >= MIN_MULTILINGUAL_VOCABULARY:
            return ""

        def measure_single_token_ratio(code: str) -> float:
            tokens = [self._tokenize(word) for word in locale_for(code).stop_words if word[1:]]
            # An unknown word is one token too, but always the same one.
            single = {tuple(ids) for ids in tokens if len(ids) == len(self._tokenize("a"))}
            return len(single) / (len(tokens) or 1)

        return max(LOCALES, key=measure_single_token_ratio)

    def embed(self, document: Document) -> NDArray[np.float64]:
        """Return each sentence's mean token vector."""
        return self.embed_texts([sentence.text for sentence in document.sentences]).astype(float)

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """Return each text's mean token vector."""
        tokens = list(map(self._tokenize, texts))
        by_length = sorted(range(len(tokens)), key=lambda i: len(tokens[i]))
        batches = batched(by_length, BATCH_SIZE, strict=False)
        means = np.concatenate([self._mean_pool([tokens[i] for i in batch]) for batch in batches])
        return means[np.argsort(by_length)]

    def _tokenize(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text[:MAX_CHARS].encode(errors="replace").decode()).ids)

    def _mean_pool(self, tokens: list[list[int]]) -> Vectors:
        lengths = np.array(list(map(len, tokens)))[:, None]
        mask = np.arange(lengths.max()) < lengths
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(tokens)
        available = {
            "input_ids": ids,
            "attention_mask": mask.astype(np.int64),
            "token_type_ids": np.zeros_like(ids),
        }
        inputs = {spec.name: available[spec.name] for spec in self._session.get_inputs()}
        states = self._session.run(None, inputs)[0]
        means = (states * mask[..., None]).sum(1) / lengths if states.ndim == 3 else states
        return np.asarray(means, np.float32)


def normalize_vectors(vectors: Vectors) -> Vectors:
    """Return `vectors` scaled to unit length."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9))


def quantize_vectors(vectors: Vectors) -> list[bytes]:
    """Return each vector's direction, with one signed byte per dimension."""
    scales = 127 / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9)
    return [row.tobytes() for row in (vectors * scales).round().astype(np.int8)]
