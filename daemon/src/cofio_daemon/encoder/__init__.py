"""The ONNX model: finding it, loading it and running it."""
