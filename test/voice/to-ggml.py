"""usage: to-ggml.py FOLDER OUT

Writes OpenAI's Whisper, as Hugging Face keeps it, in the format that whisper.cpp loads.
"""

import json
import struct
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

RENAMES = [
    ("model.", ""),
    ("layers", "blocks"),
    ("self_attn_layer_norm", "attn_ln"),
    ("encoder_attn_layer_norm", "cross_attn_ln"),
    ("final_layer_norm", "mlp_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
]
SIZES = """vocab_size max_source_positions d_model encoder_attention_heads encoder_layers
    max_target_positions d_model decoder_attention_heads decoder_layers num_mel_bins""".split()


def integers(*values):
    return struct.pack(f"<{len(values)}i", *values)


def mel_filters(count):
    """Slaney's triangles: evenly spaced below 1 kHz, and geometrically above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(8) / step, count + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    bins = np.linspace(0, 8000, 201)
    rows = [np.interp(bins, edges[i : i + 3], [0, 2 / (edges[i + 2] - edges[i]), 0]) for i in range(count)]
    return np.array(rows, "<f4")


def tokens(vocabulary):
    """The vocabulary spells each unprintable byte as a character from U+0100 on."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [b for b in range(256) if b not in printable]
    byte = {chr(b): b for b in printable} | {chr(256 + i): b for i, b in enumerate(others)}
    return [bytes(byte[c] for c in token) for token in sorted(vocabulary, key=vocabulary.get)]


def main(folder, path):
    config = json.loads((folder / "config.json").read_text())
    filters = mel_filters(config["num_mel_bins"])
    words = tokens(json.loads((folder / "vocab.json").read_text()))
    with path.open("wb") as out:
        out.write(b"lmgg" + integers(*(config[key] for key in SIZES), 1))
        out.write(integers(*filters.shape) + filters.tobytes() + integers(len(words)))
        for word in words:
            out.write(integers(len(word)) + word)
        for name, tensor in load_file(folder / "model.safetensors").items():
            if name == "proj_out.weight":
                continue
            for old, new in RENAMES:
                name = name.replace(old, new)
            half = tensor.ndim > 1 and "positional" not in name
            if ".conv" in name and name.endswith("bias"):
                tensor = tensor.reshape(-1, 1)
            out.write(integers(tensor.ndim, len(name), half, *reversed(tensor.shape)) + name.encode())
            out.write(tensor.astype("<f2" if half else "<f4").tobytes())


main(Path(sys.argv[1]), Path(sys.argv[2]))
