import pytest

from nbsvm_cli.text.encoder.graph import check_graph

onnx = pytest.importorskip("onnx")
helper = onnx.helper


def check(model):
    check_graph(memoryview(model.SerializeToString()))


def external_tensor():
    tensor = onnx.TensorProto(name="outside", data_type=onnx.TensorProto.UINT8, dims=[4])
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="weights.bin")
    return tensor


def in_graph(model, node):
    model.graph.node.append(node)


def in_subgraph(model, node):
    inner = helper.make_node("If", ["x"], ["y"], then_branch=helper.make_graph([node], "inner", [], []))
    in_graph(model, helper.make_node("Loop", ["x"], ["y"], body=helper.make_graph([inner], "outer", [], [])))


def in_function(model, node):
    model.functions.append(helper.make_function("local", "Layer", [], [], [node], []))
    in_graph(model, helper.make_node("Layer", [], [], domain="local"))


@pytest.mark.parametrize("place", [in_graph, in_subgraph, in_function])
@pytest.mark.parametrize(
    ("node", "cause"),
    [
        (helper.make_node("Constant", [], ["c"], value=external_tensor()), "reads weights from another file"),
        (helper.make_node("Run", [], ["c"], domain="my.library"), "custom operator 'my.library.Run'"),
        (helper.make_node("EPContext", [], ["c"], domain="com.microsoft"), "custom operator 'com.microsoft.EPContext'"),
    ],
)
def test_a_node_that_needs_another_file_is_refused_wherever_it_is(tiny_encoder, place, node, cause):
    model = tiny_encoder.graph()
    place(model, helper.make_node("FastGelu", [], ["c"], domain="com.microsoft"))
    check(model)
    place(model, node)
    with pytest.raises(ValueError, match=cause):
        check(model)


@pytest.mark.parametrize(
    "field",
    [
        lambda model: model.graph.initializer.add(),
        lambda model: model.graph.sparse_initializer.add().indices,
        lambda model: model.graph.node[0].attribute.add().tensors.add(),
        lambda model: model.graph.node[0].attribute.add().sparse_tensor.values,
        lambda model: model.graph.node[0].attribute.add().graphs.add().initializer.add(),
        lambda model: model.functions.add().attribute_proto.add().t,
        lambda model: model.training_info.add().algorithm.initializer.add(),
    ],
)
def test_external_weights_are_refused_wherever_they_are(tiny_encoder, field):
    model = tiny_encoder.graph()
    field(model).CopyFrom(external_tensor())
    with pytest.raises(ValueError, match="reads weights from another file"):
        check(model)


def test_a_graph_cut_short_or_another_kind_of_file_is_refused(tiny_encoder):
    whole = tiny_encoder.graph().SerializeToString()
    for content in (whole[:500], b"", b"version https://git-lfs.github.com/spec/v1\n", b"\xff" * 20):
        with pytest.raises(ValueError, match="cut short or is not ONNX"):
            check_graph(memoryview(content))
