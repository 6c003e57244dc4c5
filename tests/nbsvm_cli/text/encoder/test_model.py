import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nbsvm_cli.core.parallel import forked_map
from nbsvm_cli.errors import InputError
from nbsvm_cli.text.encoder import runtime
from nbsvm_cli.text.encoder.fetching import fetch_encoder
from nbsvm_cli.text.encoder.model import Encoder

MODULES = [{"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"}]


def unit(vector):
    return vector / np.linalg.norm(vector)


def vector_of(text, folder):
    return fetch_encoder(folder).encode([text])[0]


def test_without_a_configuration_all_tokens_are_averaged(tiny_encoder):
    expected = tiny_encoder.tokens("[CLS] refund [UNK] card [SEP]").mean(axis=0)
    assert_allclose(vector_of("refund my card", tiny_encoder.write()), unit(expected), atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda t: t[0]),
        ({"pooling_mode_max_tokens": True}, lambda t: t.max(axis=0)),
        ({"pooling_mode": "lasttoken"}, lambda t: t[3]),
        ({"pooling_mode": "weightedmean"}, lambda t: t[0] + 2 * t[1] + 3 * t[2] + 4 * t[3]),
        ({"pooling_mode": ["cls", "mean_sqrt_len_tokens"]}, lambda t: np.concatenate([t[0], t.sum(axis=0) / 2])),
    ],
)
def test_pooling_follows_the_configuration(tiny_encoder, settings, pool):
    folder = tiny_encoder.write(files={"modules.json": MODULES, "1_Pooling/config.json": settings})
    assert_allclose(vector_of("app fails", folder), unit(pool(tiny_encoder.tokens("[CLS] app fails [SEP]"))), atol=1e-6)


@pytest.mark.parametrize(("included", "first"), [(True, 0), (False, 2)])
def test_the_prompt_comes_first_and_is_pooled_if_the_model_says_so(tiny_encoder, included, first):
    files = {
        "config_sentence_transformers.json": {"prompts": {"q": "query ", "d": "app "}, "default_prompt_name": "q"},
        "sentence_bert_config.json": {"do_lower_case": True},
        "1_Pooling/config.json": {"include_prompt": included},
    }
    expected = tiny_encoder.tokens("[CLS] query refund [SEP]")[first:].mean(axis=0)
    assert_allclose(vector_of("REFUND", tiny_encoder.write(files=files)), unit(expected), atol=1e-6)


@pytest.mark.parametrize(
    "files",
    [
        {"sentence_bert_config.json": {"max_seq_length": 4}, "tokenizer_config.json": {"model_max_length": 512}},
        {"tokenizer_config.json": {"model_max_length": 4}, "config.json": {"max_position_embeddings": 6}},
        {"tokenizer_config.json": {"model_max_length": 1e30}, "config.json": {"max_position_embeddings": 4}},
    ],
)
def test_a_long_text_is_the_mean_of_its_first_four_windows(tiny_encoder, files):
    folder = tiny_encoder.write(files=files)
    whole, part = (tiny_encoder.tokens(f"[CLS] {words} [SEP]").mean(axis=0) for words in ("app fails", "card"))
    assert_allclose(vector_of("app fails card", folder), unit(2 * whole + part), atol=1e-6)
    assert_allclose(vector_of("app fails " * 4 + "card " * 10**5, folder), unit(whole), atol=1e-6)


def test_a_graph_that_pools_is_left_to_it(tiny_encoder):
    from onnx import TensorProto, helper

    model = tiny_encoder.graph()
    model.graph.node.append(helper.make_node("ReduceMin", ["looked_up"], ["sentence_embedding"], axes=[1], keepdims=0))
    model.graph.output.append(helper.make_tensor_value_info("sentence_embedding", TensorProto.FLOAT, ["batch", 8]))
    expected = tiny_encoder.tokens("[CLS] app [SEP]").min(axis=0)
    assert_allclose(vector_of("app", tiny_encoder.write(graph=model)), unit(expected), atol=1e-6)


def test_empty_texts_and_lone_surrogates_have_vectors(tiny_encoder):
    expected = [unit(tiny_encoder.tokens(words).mean(axis=0)) for words in ("[CLS] [SEP]", "[CLS] [UNK] [SEP]")]
    assert_allclose(fetch_encoder(tiny_encoder.write()).encode([" ", "\ud800"]), expected, atol=1e-6)


def check_independence(encoder, texts):
    def fresh():
        return pickle.loads(pickle.dumps(encoder))

    alone = fresh()
    expected = np.concatenate([alone.encode([text]) for text in texts])
    assert_array_equal(fresh().encode(texts[::-1], threads=3)[::-1], expected)
    encoder.encode(["starts the session"])
    assert_array_equal(np.concatenate(list(forked_map(encoder.encode, [texts[:5], texts[5:]], 2))), expected)


def test_a_vector_depends_on_no_neighbour_thread_or_process(tiny_encoder):
    texts = [" ".join(tiny_encoder.words[start : start + 1 + start % 5]) for start in range(37)]
    check_independence(fetch_encoder(tiny_encoder.write()), texts)


def test_each_distinct_text_is_encoded_once(tiny_encoder, monkeypatch):
    encoder, calls, run = fetch_encoder(tiny_encoder.write()), [], runtime.Session.run
    monkeypatch.setattr(runtime.Session, "run", lambda session, ids: calls.append(ids) or run(session, ids))
    first, second = encoder.encode(["app", "card", "app "]), encoder.encode(["card"])
    assert len(calls) == 2
    assert_array_equal(first[[0, 1]], [first[2], second[0]])


def test_a_stored_encoder_loads_its_libraries_only_when_asked(tiny_encoder, work):
    (work / "stored").write_bytes(pickle.dumps(fetch_encoder(tiny_encoder.write()).to_stored()))
    script = """if True:
        import pickle, sys
        from nbsvm_cli.text.encoder.model import Encoder
        encoder = Encoder.from_stored(*pickle.load(open("stored", "rb")))
        print("onnxruntime" in sys.modules, encoder.encode(["app"]).shape, "huggingface_hub" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False (1, 8) False\n"


def test_a_stored_encoder_must_give_the_dimensions_that_it_claims(tiny_encoder):
    meta, arrays = fetch_encoder(tiny_encoder.write()).to_stored()
    with pytest.raises(InputError, match="gives 8 dimensions, not 9"):
        Encoder.from_stored(meta | {"dimensions": 9}, arrays).encode(["app"])


def test_the_real_encoder_is_stable_and_knows_paraphrases(real_encoder):
    encoder = fetch_encoder(real_encoder)
    lost, missing, weather = encoder.encode(["I lost my card", "my card has gone missing", "will it rain today"])
    assert lost @ missing > 0.7 > 0.2 > lost @ weather
    check_independence(encoder, [f"I paid {3**number} times for my card" for number in range(20)])
