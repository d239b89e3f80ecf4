"""Text as vectors, by a small ONNX model on this machine. It needs the recall extra."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from crew.base.errors import CrewError
from crew.base.home import home
from crew.text import excerpt, t

LONGEST_TOKENS = 256
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class LocalModel:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.enable_truncation(LONGEST_TOKENS)
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Turns go on beside it.
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def embed(self, texts: list[str]) -> list[bytes]:
        """One at a time: in a batch, a quantised model's vector depends on the other texts."""
        return [packed(self._mean_of(text)) for text in texts]

    def _mean_of(self, text: str) -> Any:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        return self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(0)


def load(name: str, may_download: bool) -> LocalModel | None:
    """`name` is a folder, or a model on Hugging Face. None if it has not been downloaded yet."""
    try:
        if not (tokenizer := _file_of(name, ["tokenizer.json"], may_download)):
            return None
        weights = _file_of(name, _WEIGHTS, may_download)
        return LocalModel(tokenizer, weights) if weights else None
    except Exception as error:  # It fails in many ways: no network, no such model, other inputs.
        raise CrewError(
            t(
                "The recall_model {name} cannot be had: {error}",
                name=name,
                error=excerpt(str(error), 300),
            )
        ) from None


def _file_of(name: str, choices: Sequence[str], may_download: bool) -> Path | None:
    if (folder := home.root / Path(name).expanduser()).is_dir():
        found = [folder / each for each in choices if (folder / each).is_file()]
    else:
        from huggingface_hub import hf_hub_download, list_repo_files, try_to_load_from_cache

        cached = (try_to_load_from_cache(name, each) for each in choices)
        if not (found := [Path(each) for each in cached if isinstance(each, str)]):
            if not may_download:
                return None
            offered = [each for each in choices if each in list_repo_files(name)]
            found = [Path(hf_hub_download(name, each)) for each in offered[:1]]
    if not found:
        raise FileNotFoundError(t("it has no {choices}", choices=choices[0]))
    return found[0]


def packed(vector: Any) -> bytes:
    """Only its direction counts, so each takes the whole range of a byte."""
    numbers = np.nan_to_num(np.asarray(vector, np.float32))
    return bytes(np.round(numbers * 127 / (np.abs(numbers).max() or 1)).astype(np.int8).tobytes())
