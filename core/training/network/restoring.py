"""From an exported ONNX file back to a student that can be trained further."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import torch

from core.arrays import Array
from core.methods.default.network.outputs import CHANNELS
from core.training.network.convolution import Convolution
from core.training.network.student import Student


def restore_weights(student: Student, path: Path, channels: Sequence[str]) -> None:
    """Give the student the file's weights. A channel that the file lacks keeps its fresh ones."""
    graph = onnx.load_model_from_string(path.read_bytes()).graph
    stored = {one.name: onnx.numpy_helper.to_array(one) for one in graph.initializer}
    makers = {name: node for node in graph.node for name in node.output}

    def value(name: str) -> Array:
        if name in stored:
            return stored[name].astype(np.float32)
        node = makers[name]
        if node.op_type == "Constant":
            return onnx.numpy_helper.to_array(node.attribute[0].t)
        first, *rest = map(value, node.input)
        if node.op_type != "DequantizeLinear":
            return first
        scale, zero = (part.reshape(-1, *[1] * (first.ndim - 1)) for part in rest)
        return (first - zero) * scale

    for node in graph.node:
        layer = _layer(student, node)
        if layer is None:
            continue
        kernel, bias = (torch.tensor(value(name)) for name in node.input[1:])
        if layer in (student.head.patches, student.head.worms):
            # Files of format 1 may multiply these layers' logits by a constant.
            for gain in (one for one in graph.node if one.op_type == "Mul"):
                if gain.input[0] == node.output[0]:
                    kernel, bias = (part * float(value(gain.input[1])) for part in (kernel, bias))
        if layer is student.head.patches:
            kernel = _by_name(kernel, channels, layer.kernel)
            bias = _by_name(bias, channels, layer.bias)
        layer.assign(kernel, bias)


def _layer(student: Student, node: onnx.NodeProto) -> Convolution | None:
    """The layer that a node such as ``/student/backbone/blocks.0/blocks.0.1/conv_pw/Conv`` is."""
    if node.op_type != "Conv" or not node.name.startswith("/student/"):
        return None
    steps = node.name.split("/")[2:]
    path = [step for step, then in pairwise(steps) if not then.startswith(f"{step}.")]
    layer = student.get_submodule(".".join(path))
    return layer if isinstance(layer, Convolution) else None


def _by_name(rows: torch.Tensor, names: Sequence[str], fresh: torch.Tensor) -> torch.Tensor:
    known = dict(zip(names, rows, strict=True))
    return torch.stack(
        [known.get(name, row.cpu()) for name, row in zip(CHANNELS, fresh, strict=True)]
    )
