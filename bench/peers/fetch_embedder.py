"""Downloads all-MiniLM-L6-v2 in 32 bits, at the revision that Cairn uses, into the folder given."""

import sys

from huggingface_hub import hf_hub_download

FILES = ["onnx/model.onnx", "config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]

for name in FILES:
    hf_hub_download(
        "Xenova/all-MiniLM-L6-v2", name, revision="751bff37182d3f1213fa05d7196b954e230abad9", local_dir=sys.argv[1]
    )
