"""Stock ResNet-18 as an ONNX graph, with batch norms folded in as an export has them. Weights do not affect speed."""

from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper


def resnet18(width: int, height: int) -> bytes:
    random = np.random.default_rng(0)
    nodes: list[NodeProto] = []
    weights: list[TensorProto] = []

    def node(kind: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"node{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def weight(*shape: int) -> str:
        values = random.standard_normal(shape) / np.sqrt(np.prod(shape[1:]))
        weights.append(numpy_helper.from_array(values.astype(np.float32), f"weight{len(weights)}"))
        return str(weights[-1].name)

    def convolve(source: str, before: int, after: int, side: int, stride: int) -> str:
        kernel, bias = weight(after, before, side, side), weight(after)
        return node("Conv", source, kernel, bias, strides=[stride] * 2, pads=[side // 2] * 4)

    flow = node("Relu", convolve("picture", 3, 64, 7, 2))
    flow, before = node("MaxPool", flow, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4), 64
    for after in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = after // before
        branch = convolve(node("Relu", convolve(flow, before, after, 3, stride)), after, after, 3, 1)
        shortcut = flow if stride == 1 else convolve(flow, before, after, 1, stride)
        flow, before = node("Relu", node("Add", branch, shortcut)), after
    flow = node("Gemm", node("Flatten", node("GlobalAveragePool", flow)), weight(1000, 512), weight(1000), transB=1)

    picture = helper.make_tensor_value_info("picture", TensorProto.FLOAT, [1, 3, height, width])
    classes = helper.make_tensor_value_info(flow, TensorProto.FLOAT, [1, 1000])
    graph = helper.make_graph(nodes, "resnet18", [picture], [classes], weights)
    return bytes(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()
    )
