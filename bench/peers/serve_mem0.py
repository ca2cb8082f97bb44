"""Serves mem0's library on the loopback port given: POST /add and /search take those methods' arguments."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from mem0 import Memory

port = int(sys.argv[1])
memory = Memory.from_config(
    {
        "embedder": {"provider": "fastembed", "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"}},
        "vector_store": {"provider": "qdrant", "config": {"path": "vectors", "on_disk": True, "embedding_model_dims": 384}},
        # mem0 needs one to start, but does not call it when `infer` is false.
        "llm": {"provider": "openai", "config": {"api_key": "none", "openai_base_url": f"http://127.0.0.1:{port}"}},
    }
)
# mem0 would carry on with vectors alone, and be measured at less than its best.
if not memory.vector_store._get_bm25_encoder():
    sys.exit("mem0 could not load BM25.")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.answer({})

    def do_POST(self):
        method = {"/add": memory.add, "/search": memory.search}[self.path]
        self.answer(method(**json.loads(self.rfile.read(int(self.headers["content-length"])))))

    def answer(self, result):
        body = json.dumps(result).encode()
        self.send_response_only(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


HTTPServer(("127.0.0.1", port), Handler).serve_forever()
