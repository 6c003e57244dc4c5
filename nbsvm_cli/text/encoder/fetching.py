"""Finding an encoder's files, in a folder or on the Hugging Face Hub."""

import fnmatch
import hashlib
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from types import ModuleType

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError, NbsvmError, import_extra
from nbsvm_cli.formats.files import reading
from nbsvm_cli.text.encoder import configuration
from nbsvm_cli.text.encoder.model import Encoder, Origin
from nbsvm_cli.text.encoder.runtime import import_runtime

RECOMMENDED = "Xenova/all-MiniLM-L6-v2"
TOKENIZER, CARD = "tokenizer.json", "README.md"
# In order of preference. An int8 graph is a quarter of the size and four times as fast.
GRAPHS = ("model_quantized.onnx", "model_int8.onnx", "model_quint8_avx2.onnx", "model.onnx")
LARGEST_GRAPH = 2**31 - 1  # protobuf's limit
HUB_SECONDS = 10
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def fetch_encoder(name: str) -> Encoder:
    """Return the encoder in a folder, in an ONNX file of a folder, or under this name on the Hub."""
    import_runtime()  # a missing extra is reported before a download
    if os.path.exists(name):
        return _from_disk(Path(os.path.abspath(name)))
    if not _HUB_NAME.fullmatch(name):
        raise InputError(name, None, f"no such folder. Give an encoder's folder, or a name such as {RECOMMENDED}.")
    folder = _download(
        name,
        choose=lambda files: [_choose_graph(name, files), TOKENIZER, CARD, *configuration.FILES],
        is_whole=lambda cached: bool(_graphs_in(cached)) and (cached / TOKENIZER).is_file(),
    )
    graph = _choose_graph(name, _graphs_in(folder))
    return _read(folder, Origin(name, folder.name, graph), _configuration_folder(folder))


def _from_disk(path: Path) -> Encoder:
    if path.is_dir():
        folder, graph = path, _choose_graph(str(path), _graphs_in(path))
    elif path.suffix != ".onnx":
        raise InputError(str(path), None, "this is no ONNX file. Give an encoder's folder, or an .onnx file in it.")
    else:
        folder = path.parent if (path.parent / TOKENIZER).is_file() else path.parent.parent
        graph = path.relative_to(folder).as_posix()
    return _read(folder, Origin(str(path), "", graph), folder)


def _graphs_in(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for pattern in ("*.onnx", "*/*.onnx") for path in folder.glob(pattern)]


def _choose_graph(name: str, files: Sequence[str]) -> str:
    graphs = sorted(file for file in files if file.endswith(".onnx"))
    preferred = [file for wanted in GRAPHS for file in graphs if PurePosixPath(file).name == wanted]
    if preferred or len(graphs) == 1:
        return (preferred or graphs)[0]
    if graphs:
        cause = f"the model has several ONNX files ({', '.join(graphs)}). Give the path of one, in a local copy."
    else:
        cause = (
            f"the model has no ONNX file. Choose one that has, such as {RECOMMENDED}, or convert it with "
            f"`optimum-cli export onnx --model {name} FOLDER` and give that folder."
        )
    raise InputError(name, None, cause)


def _read(folder: Path, origin: Origin, configuration_folder: Path) -> Encoder:
    """Read the files and try them. A model that has no revision gets a hash of them."""
    graph_path, tokenizer_path = folder / origin.file, folder / TOKENIZER
    if not tokenizer_path.is_file():
        raise InputError(str(folder), None, f"the encoder has no {TOKENIZER}. Add it, or choose another model.")
    if graph_path.is_file() and graph_path.stat().st_size > LARGEST_GRAPH:
        raise InputError(str(graph_path), None, "the graph is over the limit of 2 GB. Choose a smaller model.")
    graph, tokenizer = _content(graph_path), _content(tokenizer_path)
    if not origin.revision:
        digest = hashlib.sha256(graph.data)
        digest.update(tokenizer.data)
        origin = origin._replace(revision=f"sha256:{digest.hexdigest()[:16]}")
    try:
        return Encoder.tried(origin, configuration.read_configuration(configuration_folder), graph, tokenizer)
    except ValueError as error:
        cause = (
            f"cannot use this encoder: {error}. If a file is damaged, copy or download it again. "
            "Otherwise choose a sentence encoder that is one ONNX file of standard operators."
        )
        raise InputError(str(graph_path), None, cause) from None


def _content(path: Path) -> Array:
    with reading(str(path)):
        return np.frombuffer(path.read_bytes(), np.uint8)


def _configuration_folder(folder: Path) -> Path:
    """Return the folder that says how to pool. A conversion to ONNX often leaves that to the model it was made from."""
    if configuration.has_pooling(folder) or not (base := _base_model(folder / CARD)):
        return folder
    try:
        base_folder = _download(base, choose=lambda _: configuration.FILES, is_whole=configuration.has_pooling)
    except NbsvmError:
        progress.warn(f"{base}: cannot fetch the configuration of this source of the encoder. Using mean pooling.")
        return folder
    return base_folder if configuration.has_pooling(base_folder) else folder


def _base_model(card: Path) -> str | None:
    with suppress(Exception):  # a card is optional, and its header is any YAML
        base = _hub().metadata_load(card)["base_model"]
        return str(base[0] if isinstance(base, list) else base)
    return None


def _download(name: str, *, choose: Callable[[Sequence[str]], Sequence[str]], is_whole: Callable[[Path], bool]) -> Path:
    """Return the cache's folder of a model, with the files that `choose` picks from the Hub's list.

    Without the Hub, what the cache already has will do if it is whole.
    """
    hub = _hub()
    try:
        files = [file.rfilename for file in hub.model_info(name, timeout=HUB_SECONDS).siblings]
        wanted = [file for pattern in choose(files) for file in fnmatch.filter(files, pattern)]
        if not wanted:
            raise InputError(name, None, "the model has none of the files that an encoder needs. Choose another.")
        first = Path(hub.hf_hub_download(name, wanted[0]))
        folder = first.parents[wanted[0].count("/")]  # named for the commit
        for file in wanted[1:]:
            hub.hf_hub_download(name, file, revision=folder.name)
        return folder
    except NbsvmError:
        raise
    except Exception as error:  # the errors of the Hub's HTTP client, which differs by version
        with suppress(ValueError):
            cached = hub.try_to_load_from_cache(name, "config.json")
            if isinstance(cached, str) and is_whole(Path(cached).parent):
                return Path(cached).parent
        raise InputError(name, None, _hub_problem(error)) from None


def _hub_problem(error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404) or isinstance(error, ValueError):
        return (
            "no such folder, and the Hugging Face Hub gives no model of this name. Check the spelling, as in "
            f"{RECOMMENDED}. For a private or gated model, run `hf auth login`."
        )
    cause = str(error).partition("\n")[0].rstrip(".")
    return (
        f"cannot download the encoder from the Hugging Face Hub ({cause}). "
        "Check the network, or copy the model's folder to this machine and give that."
    )


def _hub() -> ModuleType:
    return import_extra("huggingface_hub", extra="encoder", purpose="an encoder")
