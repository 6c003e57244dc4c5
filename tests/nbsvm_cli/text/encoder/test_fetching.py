import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from nbsvm_cli.errors import InputError, NbsvmError
from nbsvm_cli.text.encoder import fetching
from nbsvm_cli.text.encoder.fetching import fetch_encoder

COMMIT = "c0ffee"


class Hub:
    """Serves the folders under `hub`, and keeps what it is asked for under `cache`."""

    def __init__(self):
        import huggingface_hub

        self.metadata_load, self.is_online = huggingface_hub.metadata_load, True

    def model_info(self, name, timeout):
        if not self.is_online:
            raise ConnectionError("Name or service not known")
        if not Path("hub", name).is_dir():
            error = OSError("404")
            error.response = SimpleNamespace(status_code=404)
            raise error
        paths = [path.relative_to(Path("hub", name)) for path in Path("hub", name).rglob("*.*")]
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=str(path)) for path in paths])

    def hf_hub_download(self, name, file, revision=COMMIT):
        path = Path("cache", name, revision, file)
        path.parent.mkdir(parents=True, exist_ok=True)
        return shutil.copy(Path("hub", name, file), path)

    def try_to_load_from_cache(self, name, file):
        return str(path) if (path := Path("cache", name, COMMIT, file)).exists() else None


@pytest.fixture
def hub(tiny_encoder, monkeypatch):
    """A conversion to ONNX with three graphs, whose source has the configuration."""
    tiny_encoder.write("hub/web/tiny")
    Path("hub/web/tiny/onnx").mkdir()
    for name in ("model_fp16.onnx", "model_quantized.onnx"):
        shutil.copy("hub/web/tiny/model.onnx", f"hub/web/tiny/onnx/{name}")
    Path("hub/web/tiny/README.md").write_text("---\nbase_model: maker/tiny\n---\n")
    files = {"modules.json": [], "1_Pooling/config.json": {"pooling_mode": "cls"}}
    tiny_encoder.write("hub/maker/tiny", files | {"sentence_bert_config.json": {"max_seq_length": 77}})
    Path("hub/maker/tiny/model.onnx").unlink()
    server = Hub()
    monkeypatch.setattr(fetching, "_hub", lambda: server)
    return server


def test_only_the_int8_graph_is_downloaded_and_the_source_configures_it(hub):
    encoder = fetch_encoder("web/tiny")
    assert encoder.origin == ("web/tiny", COMMIT, "onnx/model_quantized.onnx")
    assert encoder.configuration[:2] == (("cls",), 77)
    assert [path.name for path in Path("cache").rglob("*.onnx")] == ["model_quantized.onnx"]


def test_without_a_network_the_cache_gives_the_same_encoder(hub):
    meta = fetch_encoder("web/tiny").to_stored()[0]
    hub.is_online = False
    assert fetch_encoder("web/tiny").to_stored()[0] == meta
    shutil.rmtree(f"cache/web/tiny/{COMMIT}/onnx")
    with pytest.raises(InputError, match=r"cannot download .*Name or service not known.*Check the network"):
        fetch_encoder("web/tiny")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("maker/tiny", "has no ONNX file. Choose one that has"),
        ("maker/other", "gives no model of this name. Check the spelling"),
        ("./models/tiny", "no such folder. Give an encoder's folder"),
        ("hub/maker/tiny", "has no ONNX file"),
        ("hub/web/tiny/README.md", "this is no ONNX file"),
    ],
)
def test_a_name_that_gives_no_encoder_is_explained(hub, name, message):
    with pytest.raises(InputError, match=message):
        fetch_encoder(name)


def test_a_path_chooses_the_graph_and_needs_no_hub(hub, monkeypatch):
    monkeypatch.setattr(fetching, "_hub", None)
    origin = fetch_encoder("hub/web/tiny/onnx/model_fp16.onnx").origin
    assert origin.file == "onnx/model_fp16.onnx"
    assert origin.revision.startswith("sha256:")


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("model.onnx", r"model.onnx: .*cut short.*download it again"),
        ("tokenizer.json", r"cannot read the tokeniser.*download it again"),
        ("config.json", r"config.json: the file is damaged"),
    ],
)
def test_a_damaged_file_is_named(tiny_encoder, file, message):
    path = Path(tiny_encoder.write(), file)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=message):
        fetch_encoder("tiny")


def test_an_unknown_pooling_is_refused(tiny_encoder):
    with pytest.raises(InputError, match=r"pooling .*median.* is none of cls"):
        fetch_encoder(tiny_encoder.write(files={"1_Pooling/config.json": {"pooling_mode": "median"}}))


def test_a_graph_for_another_task_is_refused(tiny_encoder):
    model = tiny_encoder.graph()
    model.graph.node[-1].output[0] = model.graph.output[0].name = "logits"
    with pytest.raises(InputError, match="a task's scores, and no vectors"):
        fetch_encoder(tiny_encoder.write(graph=model))
    model.graph.input[1].name = "pixel_values"
    with pytest.raises(InputError, match="wants the input 'pixel_values'"):
        fetch_encoder(tiny_encoder.write(graph=model))


def test_a_missing_extra_is_named_before_any_download(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(NbsvmError, match=r"pip install '.\[encoder\]'"):
        fetch_encoder("web/tiny")
    assert not Path("cache").exists()
