"""The embedding model: text in, a unit vector out."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from chatmem.index.model_files import LENGTH, POOLING, PROMPTS, TOKENIZER, ModelFiles, sha256_of
from chatmem.index.passages import Floats

_MOST_TOKENS = 256  # About one passage.

# ONNX Runtime reports usage to its makers unless told otherwise before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class Model:
    """Safe to call from several threads; each call uses one core."""

    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.name = files.name
        weights = files.weights
        assert weights
        onnxruntime.disable_telemetry_events()
        self._tokenizer = Tokenizer.from_file(str(files.folder / TOKENIZER))
        self._tokenizer.no_padding()
        longest = files.options(LENGTH).get("max_seq_length") or _MOST_TOKENS
        self._tokenizer.enable_truncation(min(longest, 2 * _MOST_TOKENS))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(weights), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self._first_token = bool(files.options(POOLING).get("pooling_mode_cls_token"))
        prompts = files.options(PROMPTS).get("prompts") or {}
        self.query_prefix: str = prompts.get("query") or ""
        self.passage_prefix: str = prompts.get("document") or prompts.get("passage") or ""
        pooling = " first" if self._first_token else ""
        # Stored vectors stay valid for as long as this is the same, whatever the model is called.
        self.fingerprint = sha256_of(weights) + pooling + self.passage_prefix
        self.dimensions = len(self.embed("dimensions"))

    def embed(self, text: str) -> Floats:
        # One text a call: an int8 model's output changes with padding and batch mates.
        ids = np.array([self._tokenizer.encode(text).ids or [0]], np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        inputs = {name: given[name] for name in self._inputs}
        output = self._session.run([self._output], inputs)[0][0]
        if output.ndim == 2:
            output = output[0] if self._first_token else output.mean(axis=0)
        vector: Floats = (output / max(np.linalg.norm(output), 1e-9)).astype(np.float32)
        return vector


def load_if_present(models: Path, name: str) -> Model | None:
    """The embedder downloads what is missing, and meets and reports any failure again."""
    with suppress(Exception):
        files = ModelFiles(models, name)
        return Model(files) if files.are_present() else None
    return None
