"""Cofio's default model with nothing around it, for the baselines, the bound and the peers."""

import os

import numpy as np
from huggingface_hub import hf_hub_download

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from tokenizers import Tokenizer

MODEL, DIMENSIONS = "Xenova/all-MiniLM-L6-v2", 384
# The length that the model's authors give for it.
_MOST_TOKENS = 256


class BareEncoder:
    def __init__(self):
        self._tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(os.cpu_count(), 4)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        model = hf_hub_download(MODEL, "onnx/model_quantized.onnx")
        self._session = onnxruntime.InferenceSession(model, options)

    def __call__(self, text):
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        pooled = self._session.run(None, inputs)[0][0].mean(axis=0)
        return pooled / np.linalg.norm(pooled)
