"""The calls to onnxruntime and tokenizers, which raise ValueError here for whatever they cannot read or run."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import import_extra, quote

_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
_INPUT_TYPES = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}
_OUTPUTS = ("sentence_embedding", "last_hidden_state", "token_embeddings")  # in order of preference
_ONLY_FATAL_LOGS = 4


def import_runtime() -> tuple[ModuleType, ModuleType]:
    """Return onnxruntime and tokenizers."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # its official builds report to their maker otherwise
    return (
        import_extra("onnxruntime", extra="encoder", purpose="an encoder"),
        import_extra("tokenizers", extra="encoder", purpose="an encoder"),
    )


@contextmanager
def _failing_as(problem: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # neither library has a base class of its own
        raise ValueError(f"{problem} ({' '.join(str(error).split())[:300].rstrip('.')})") from None


class Tokenizer:
    """A tokenizer.json, without its own padding and truncation. `opening` and `closing` are such as [CLS] and [SEP]."""

    def __init__(self, content: Array) -> None:
        tokenizers = import_runtime()[1]
        with _failing_as("cannot read the tokeniser"):
            tokenizer = tokenizers.Tokenizer.from_str(content.tobytes().decode())
            if hasattr(tokenizer, "compile"):
                tokenizer.padding = tokenizer.truncation = None
                tokenizer = tokenizer.compile()
            else:  # before version 1, to which transformers holds many environments
                tokenizer.no_padding()
                tokenizer.no_truncation()
            self._tokenizer = tokenizer
            bare, framed = self.ids("a"), tokenizer.encode("a").ids
            start = framed.index(bare[0])
            self.opening, self.closing = framed[:start], framed[start + len(bare) :]

    def ids(self, text: str) -> list[int]:
        with _failing_as("the tokeniser fails"):
            return self._tokenizer.encode(text.encode(errors="replace").decode(), add_special_tokens=False).ids


class Session:
    """A graph that `check_graph` has passed. It starts no threads, so it serves any number and survives a fork."""

    def __init__(self, graph: Array) -> None:
        onnxruntime = import_runtime()[0]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _ONLY_FATAL_LOGS
        options.add_session_config_entry("session.load_model_format", "ONNX")  # the one format that was checked
        with _failing_as("cannot load the graph"):
            self._session = onnxruntime.InferenceSession(
                graph.tobytes(), options, ["CPUExecutionProvider"], read_config_from_model=False, enable_fallback=False
            )
        self._input_types = {given.name: _INPUT_TYPES.get(given.type) for given in self._session.get_inputs()}
        for name, dtype in self._input_types.items():
            if name not in _INPUTS or dtype is None:
                raise ValueError(f"the graph wants the input {quote(name)}, unlike a sentence encoder")
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = next((name for name in (*_OUTPUTS, *outputs) if name in outputs and name != "logits"), None)
        if self._output is None:
            raise ValueError("the graph gives a task's scores, and no vectors")

    def run(self, ids: Sequence[int]) -> Array:
        """Return (n_tokens, n_dimensions), or (n_dimensions,) from a graph that pools by itself.

        It takes one text a call, because an int8 graph scales its activations by the whole batch.
        """
        row = np.array([ids])
        values = dict(zip(_INPUTS, (row, np.ones_like(row), np.zeros_like(row), [range(len(ids))]), strict=True))
        inputs = {name: np.asarray(values[name], dtype) for name, dtype in self._input_types.items()}
        with _failing_as("the graph fails"):
            output = np.asarray(self._session.run([self._output], inputs)[0][0], np.float32)
        if output.shape[:-1] not in ((), (len(ids),)) or not output.ndim or not np.isfinite(output).all():
            raise ValueError("the graph gives no finite vector for the text or for each token")
        return output
