"""The embedding model: fetching its files, and turning text into a unit vector."""

import hashlib
import os
from pathlib import Path

import numpy as np

from chatmem.host.locks import FileLock
from chatmem.search.passages import Floats

DIMENSIONS = 384
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_WEIGHTS, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_SHA256 = {
    _WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_MOST_TOKENS = 256  # What the model was trained to read.

# Both libraries report usage to their makers unless told otherwise before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


class ModelFiles:
    def __init__(self, models: Path) -> None:
        self.folder = models / f"{_REPOSITORY.replace('/', '--')}-{_REVISION[:12]}"

    def are_present(self) -> bool:
        return all(map(self._is_intact, _SHA256))

    def download(self) -> None:
        from huggingface_hub import hf_hub_download

        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.folder}.lock"):
            for name in _SHA256:
                if not self._is_intact(name):
                    (self.folder / name).unlink(missing_ok=True)
                    hf_hub_download(
                        _REPOSITORY, name, revision=_REVISION, local_dir=self.folder, token=False
                    )
        if not self.are_present():
            raise ValueError("the downloaded model does not match its checksum")

    def _is_intact(self, name: str) -> bool:
        try:
            with (self.folder / name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == _SHA256[name]
        except OSError:
            return False


class Model:
    """Safe to call from several threads; each call uses one core."""

    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        self._tokenizer = Tokenizer.from_file(str(files.folder / _TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(files.folder / _WEIGHTS), options, providers=["CPUExecutionProvider"]
        )

    def embed(self, text: str) -> Floats:
        # One text a call: an int8 model's output changes with padding and batch mates.
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector: Floats = mean / np.linalg.norm(mean)
        return vector
