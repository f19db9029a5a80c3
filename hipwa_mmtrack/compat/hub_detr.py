"""Hugging Face's DETR is mmdet's network, under other names and with COCO's unused classes."""

import re
from collections.abc import Mapping

import torch
from torch import Tensor

_QUERIES = "model.query_position_embeddings"
# Of its 92 rows of logits, these are no class of COCO's 80. The last row is "no object".
_UNUSED_CLASSES = {0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83}
# Applied in order.
_RENAMES = {
    _QUERIES: "query_embedding",
    r"^model\.": "",
    r"conv_encoder\.model\.": "",
    "input_projection": "neck.convs.0.conv",
    r"decoder\.layernorm": "decoder.post_norm",
    "self_attn_layer_norm": "norms.0",
    "encoder_attn_layer_norm": "norms.1",
    r"^(encoder.*)final_layer_norm": r"\1norms.1",
    "final_layer_norm": "norms.2",
    "self_attn": "self_attn.attn",
    "encoder_attn": "cross_attn.attn",
    "fc1": "ffn.layers.0.0",
    "fc2": "ffn.layers.1",
    r"bbox_predictor\.layers\.0": "bbox_head.reg_ffn.layers.0.0",
    r"bbox_predictor\.layers\.1": "bbox_head.reg_ffn.layers.1",
    r"bbox_predictor\.layers\.2": "bbox_head.fc_reg",
    "class_labels_classifier": "bbox_head.fc_cls",
}


def is_hub_detr(state: Mapping[str, Tensor]) -> bool:
    return f"{_QUERIES}.weight" in state


def convert_hub_detr(state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The state dict of mmdet's DETR, from that of `facebook/detr-resnet-50`."""
    converted = {_rename(key): value for key, value in state.items()}
    for key in [key for key in converted if ".q_proj." in key]:
        packed = [converted.pop(key.replace("q_proj", f"{each}_proj")) for each in "qkv"]
        converted[key.replace("q_proj.", "in_proj_")] = torch.cat(packed)
    for key in ("bbox_head.fc_cls.weight", "bbox_head.fc_cls.bias"):
        if len(converted[key]) == 92:
            converted[key] = converted[key][sorted(set(range(92)) - _UNUSED_CLASSES)]
    return converted


def _rename(key: str) -> str:
    for pattern, replacement in _RENAMES.items():
        key = re.sub(pattern, replacement, key)
    return key
