"""Embeds each line of a text file as 384 little-endian float32 of length 1: python embed.py LINES VECTORS

Lines that VECTORS already holds are skipped, so a run that was stopped, or a longer file, only adds to it.
"""

import sys
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from onnxruntime import InferenceSession, SessionOptions
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
ROW_BYTES = 384 * 4
LONGEST = 256
# The model quantizes each batch as a whole, so fixed blocks give the same vectors however far a run goes.
BLOCK = 1000
BATCH = 16


class Embedder:
    def __init__(self) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(LONGEST)
        options = SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.session = InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"), options)

    def batch(self, texts: list[list[int]]) -> np.ndarray:
        ids = np.zeros((len(texts), max(map(len, texts))), np.int64)
        for row, tokens in zip(ids, texts, strict=True):
            row[: len(tokens)] = tokens
        mask = (ids != 0).astype(np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums: np.ndarray = (self.session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
        sums /= np.linalg.norm(sums, axis=1, keepdims=True)
        return sums

    def block(self, lines: list[str]) -> bytes:
        """Batches texts of like length, which wastes the least work on padding."""
        texts = [self.tokenizer.encode(line).ids for line in lines]
        order = sorted(range(len(texts)), key=lambda i: len(texts[i]))
        vectors = np.zeros((len(texts), ROW_BYTES // 4), "<f4")
        for start in range(0, len(order), BATCH):
            chosen = order[start : start + BATCH]
            vectors[chosen] = self.batch([texts[i] for i in chosen])
        return vectors.tobytes()


def main(source: Path, target: Path) -> None:
    lines = source.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    embedder = Embedder()
    with target.open("ab") as output:
        done = output.tell() // ROW_BYTES // BLOCK * BLOCK
        output.truncate(done * ROW_BYTES)
        for start in range(done, len(lines), BLOCK):
            print(f"\rEmbedding {start:,} of {len(lines):,}", end="", file=sys.stderr)
            output.write(embedder.block(lines[start : start + BLOCK]))
            output.flush()
    print(file=sys.stderr)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
