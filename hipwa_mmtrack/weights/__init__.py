"""The shipped models, as safetensors. docs/model-card.md describes them."""
