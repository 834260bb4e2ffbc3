"""The frame network, run with ONNX Runtime."""
