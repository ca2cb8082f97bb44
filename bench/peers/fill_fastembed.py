"""Fills a fastembed cache from the embedder's folder beside it, so that mem0 runs offline, on Hindsight's weights."""

import sys
from pathlib import Path

from fastembed.sparse.bm25 import supported_languages
from spacy.lang.en import English

cache = Path(sys.argv[1])
embedder = cache.with_name("embedder")
COMMIT = "f" * 40


def add_model(name, files):
    """Writes files as Hugging Face's cache holds those of Qdrant's repository `name`."""
    entries = {"refs/main": COMMIT.encode()} | {f"snapshots/{COMMIT}/{file}": data for file, data in files.items()}
    for entry, data in entries.items():
        path = cache / f"models--Qdrant--{name}" / entry
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


weights = [*embedder.glob("*.json"), embedder / "onnx/model.onnx"]
add_model("all-MiniLM-L6-v2-onnx", {file.name: file.read_bytes() for file in weights})

# The BM25 "model" is a list of stop words for each language, of which only English is read.
lists = {f"{language}.txt": b"" for language in supported_languages}
english = "\n".join(sorted(English.Defaults.stop_words)).encode()
add_model("bm25", lists | {"english.txt": english, "config.json": b"{}"})
