"""Copies Cairn's reranker (the second argument) into a folder, for Hindsight, which does not pass `position_ids`."""

import shutil
import sys
from pathlib import Path

import onnx
import onnx.parser

file = Path(shutil.copytree(sys.argv[2], sys.argv[1])) / "model.onnx"
counting = onnx.parser.parse_graph("""
    counting (int64[1, tokens] input_ids) => (int64[1, tokens] position_ids) {
        ids_shape = Shape(input_ids)
        ones = ConstantOfShape<value = int64[1] {1}>(ids_shape)
        token_axis = Constant<value = int64 {1}>()
        position_ids = CumSum<exclusive = 1>(ones, token_axis)
    }""")

model = onnx.load(file)
model.graph.input.remove(next(each for each in model.graph.input if each.name == "position_ids"))
for index, node in enumerate(counting.node):
    model.graph.node.insert(index, node)
onnx.save(model, file)
