"""Loading a network into ONNX Runtime, which is imported only then because that is slow."""

from collections.abc import Sequence
from typing import Any

_ERRORS_ONLY = 3


def inference_session(network: bytes, providers: Sequence[str] = ("CPUExecutionProvider",)) -> Any:
    """A session on those of ``providers`` that are installed.

    Threads can share it, and each call uses one core.
    """
    import onnxruntime

    # Windows builds of ONNX Runtime report their use to Microsoft unless told not to.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _ERRORS_ONLY
    installed = [name for name in providers if name in onnxruntime.get_available_providers()]
    return onnxruntime.InferenceSession(network, options, installed)
