"""How a model wants to be used, from the files that sentence-transformers and transformers save beside it."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError

FILES = (
    "modules.json",
    "*Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "config.json",
    "tokenizer_config.json",
)
USUAL_LENGTH = 512
LONGEST = 2048  # attention's time and memory grow with the square of the length

# From (n_tokens, n_dimensions) to (n_dimensions,).
POOLINGS: dict[str, Callable[[Array], Array]] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, axis=0, weights=np.arange(1, len(tokens) + 1)),
    "lasttoken": lambda tokens: tokens[-1],
}
# Before sentence-transformers had the key `pooling_mode`, it had a flag for each.
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


class Configuration(NamedTuple):
    """`max_length` counts tokens, special ones included. The vectors of several poolings are joined."""

    pooling: tuple[str, ...]
    max_length: int
    prompt: str
    pools_prompt: bool
    lower_case: bool

    def checked(self) -> "Configuration":
        """Return the configuration if its values can be used, and otherwise raise ValueError."""
        if not 0 < len(self.pooling) <= len(POOLINGS) or not set(self.pooling) <= set(POOLINGS):
            raise ValueError(f"the pooling {self.pooling!r} is none of {', '.join(POOLINGS)}")
        if not isinstance(self.max_length, int) or not 1 <= self.max_length <= LONGEST:
            raise ValueError(f"the length {self.max_length!r} is not from 1 to {LONGEST}")
        if not isinstance(self.prompt, str):
            raise ValueError("the prompt is not text")
        return self._replace(pooling=tuple(self.pooling))


def has_pooling(folder: Path) -> bool:
    return (folder / "modules.json").is_file()


def read_configuration(folder: Path) -> Configuration:
    """Return what the folder's files say. Where they are silent, the choice is that of sentence-transformers."""
    try:
        pooling = _pooling_settings(folder)
        transformer = _read_json(folder / "sentence_bert_config.json")
        return Configuration(
            pooling=_pooling_modes(pooling),
            max_length=min(transformer.get("max_seq_length") or _model_length(folder), LONGEST),
            prompt=_prompt(_read_json(folder / "config_sentence_transformers.json")),
            pools_prompt=bool(pooling.get("include_prompt", True)),
            lower_case=bool(transformer.get("do_lower_case")),
        ).checked()
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"cannot use the model's configuration ({error}). Mend it, or choose another model."
        raise InputError(str(folder), None, cause) from None


def _pooling_settings(folder: Path) -> Mapping[str, Any]:
    paths = {module["type"].rpartition(".")[2]: module["path"] for module in _read_json(folder / "modules.json")}
    if others := sorted(paths.keys() - {"Transformer", "Pooling", "Normalize"}):
        progress.warn(f"{folder}: the encoder's {others[0]} layer is used only if its ONNX graph holds it.")
    return _read_json(folder / paths.get("Pooling", "1_Pooling") / "config.json")


def _pooling_modes(settings: Mapping[str, Any]) -> tuple[str, ...]:
    flagged = [mode for flag, mode in _POOLING_FLAGS.items() if settings.get(flag)]
    modes = settings.get("pooling_mode") or flagged or "mean"
    return (modes,) if isinstance(modes, str) else tuple(modes)


def _model_length(folder: Path) -> int:
    stated = (
        _read_json(folder / "tokenizer_config.json").get("model_max_length"),
        _read_json(folder / "config.json").get("max_position_embeddings"),
    )
    # A tokeniser without a limit states 1e30.
    return int(min((length for length in stated if length and 0 < length < 1e9), default=USUAL_LENGTH))


def _prompt(settings: Mapping[str, Any]) -> str:
    prompts = settings.get("prompts") or {}
    names = ("classification", "Classification", settings.get("default_prompt_name"))
    return next((prompts[name] for name in names if name in prompts), "")


def _read_json(path: Path) -> Any:
    """Return a file's content, or {} if there is no such file."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(str(path), None, f"the file is damaged: {error}. Copy or download it again.") from None
