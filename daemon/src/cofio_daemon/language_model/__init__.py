"""The optional language model, behind any OpenAI-compatible endpoint."""

from cofio_daemon.language_model.client import LanguageModel, ModelFailed

__all__ = ["LanguageModel", "ModelFailed"]
