"""From a trained student to the ONNX file that ships."""

import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from core.arrays import Pixels
from core.methods.default.network.outputs import SIZE, Look
from core.methods.default.network.runtime import Reading
from core.training.network.fitting import DEVICE, pooled
from core.training.network.student import EXACT_LAYERS, Student, worm_logits


class _Shipped(nn.Module):
    """Gives the parts of a `Reading`. Only the first look, which sees every frame, gives all."""

    def __init__(self, student: Student, look: Look) -> None:
        super().__init__()
        self.student = student
        self.outputs = Reading._fields if look is Look.FIRST else Reading._fields[:4]

    def forward(self, view: Tensor) -> tuple[Tensor, ...]:
        answer = self.student(view)
        logits = pooled(answer.patches), answer.patches, worm_logits(answer.worms), answer.worms
        features = torch.cat([answer.features.amax((2, 3)), answer.features.mean((2, 3))], dim=1)
        return (*logits, answer.textures, features)[: len(self.outputs)]


class _Views(quantization.CalibrationDataReader):
    def __init__(self, views: Iterable[Pixels]) -> None:
        self._views = iter(views)

    def get_next(self) -> dict[str, Pixels] | None:
        view = next(self._views, None)
        return None if view is None else {"view": np.ascontiguousarray(view[None])}


def export_student(student: Student, look: Look, views: Iterable[Pixels], path: Path) -> None:
    """Write the network. In 8 bits, the ranges of its activations are fixed on ``views``."""
    with tempfile.TemporaryDirectory() as folder:
        full = Path(folder) / "full.onnx"
        _export_in_floats(_Shipped(student, look), full)
        if student.design.eight_bit:
            _quantise(full, views, path)
        else:
            _store_in_halves(full, path)


def _quantise(full: Path, views: Iterable[Pixels], path: Path) -> None:
    quantization.quant_pre_process(full, full, skip_symbolic_shape=True)
    nodes = onnx.load(full).graph.node
    quantization.quantize_static(
        full,
        path,
        _Views(views),
        op_types_to_quantize=["Conv", "Add", "Relu", "Clip", "Resize"],
        nodes_to_exclude=[node.name for node in nodes if _is_exact(node.name)],
        activation_type=quantization.QuantType.QUInt8,
        per_channel=True,
        # Without VNNI, x86 overflows on full 8-bit weights, and many laptops lack it.
        reduce_range=True,
        extra_options={"CalibMovingAverage": True},
    )


def _store_in_halves(full: Path, path: Path) -> None:
    """Halve the file with 16-bit kernels, which ONNX Runtime widens once as it loads them."""
    model = onnx.load(full)
    for kernel in model.graph.initializer:
        if len(kernel.dims) == 4:
            name, halved = kernel.name, onnx.numpy_helper.to_array(kernel).astype(np.float16)
            kernel.CopyFrom(onnx.numpy_helper.from_array(halved, f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [kernel.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    path.write_bytes(model.SerializeToString())


def _export_in_floats(network: _Shipped, path: Path) -> None:
    example = torch.zeros(1, SIZE, SIZE, 3, dtype=torch.uint8, device=DEVICE)
    # The tracer warns that shapes become constants, which is meant: the input's size is fixed.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (example,),
            path,
            input_names=["view"],
            output_names=list(network.outputs),
            opset_version=17,
            dynamo=False,
        )


def _is_exact(node: str) -> bool:
    return "/student/" not in node or any(layer in node.replace("/", ".") for layer in EXACT_LAYERS)
