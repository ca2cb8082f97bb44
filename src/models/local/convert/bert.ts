import { FLOAT, INT64, OnnxGraph } from "./onnx-graph.ts";
import type { Safetensors, Weights } from "./safetensors.ts";

export interface BertConfig {
  model_type?: string;
  hidden_act?: string;
  position_embedding_type?: string;
  hidden_size: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  layer_norm_eps?: number;
}

/** On x86 without VNNI, pairs of 8-bit products are summed in 16 bits, and full-range weights would overflow. */
const MATRIX_RANGE = 64;
const TABLE_RANGE = 127;

export function canBuild({
  model_type,
  hidden_act = "gelu",
  position_embedding_type = "absolute",
}: BertConfig): boolean {
  return model_type === "bert" && hidden_act === "gelu" && position_embedding_type === "absolute";
}

/** A BERT encoder with 8-bit weights, for one unpadded text at a time. With a classifier, its output is `logits`. */
export function buildBert(config: BertConfig, file: Safetensors): Uint8Array[] {
  const graph = new OnnxGraph();
  const root = file.has("bert.embeddings.word_embeddings.weight") ? "bert." : "";
  const floats = (name: string): string => {
    const { values, shape } = file.get(name);
    return graph.constant(values, shape);
  };
  const add = (a: string, b: string): string => graph.op("Add", [a, b]);
  const norm = (x: string, name: string): string =>
    graph.op("LayerNormalization", [x, floats(`${name}.weight`), floats(`${name}.bias`)], {
      epsilon: config.layer_norm_eps || 1e-12,
    });
  const exactDense = (x: string, name: string): string =>
    graph.op("Gemm", [x, floats(`${name}.weight`), floats(`${name}.bias`)], { transB: 1 });
  const dense = (x: string, name: string): string => {
    const { bytes, scales, rows, columns } = quantise(file.get(`${name}.weight`), MATRIX_RANGE, true);
    const weights = [graph.constant(bytes, [columns, rows]), graph.constant(scales, [rows])];
    return graph.fused("DynamicQuantizeMatMul", [x, ...weights, "", floats(`${name}.bias`)]);
  };
  const lookUp = (input: string, table: string): string => {
    const ids = graph.input(input, INT64, [1, "tokens"]);
    const weights = file.get(`${root}embeddings.${table}_embeddings.weight`);
    const { bytes, scales, rows, columns } = quantise(weights, TABLE_RANGE, false);
    const found = graph.op("Cast", [graph.op("Gather", [graph.constant(bytes, [rows, columns]), ids])], { to: FLOAT });
    return graph.op("Mul", [found, graph.op("Gather", [graph.constant(scales, [rows, 1]), ids])]);
  };

  const tokens = add(lookUp("input_ids", "word"), lookUp("token_type_ids", "token_type"));
  let state = norm(add(tokens, lookUp("position_ids", "position")), `${root}embeddings.LayerNorm`);
  const classifies = file.has("classifier.weight");
  const firstOf = (x: string, shape: number[]): string =>
    graph.op("Gather", [x, graph.constant(BigInt64Array.of(0n), shape)], { axis: 1 });
  for (let index = 0; index < config.num_hidden_layers; index++) {
    const layer = `${root}encoder.layer.${index}`;
    const others = ["key", "value"].map((part) => dense(state, `${layer}.attention.self.${part}`));
    // A classifier reads only the first token, so the last layer need not work out the rest.
    if (classifies && index === config.num_hidden_layers - 1) state = firstOf(state, [1]);
    const projections = [dense(state, `${layer}.attention.self.query`), ...others];
    const attended = graph.fused("MultiHeadAttention", projections, { num_heads: config.num_attention_heads });
    state = norm(add(dense(attended, `${layer}.attention.output.dense`), state), `${layer}.attention.output.LayerNorm`);
    const widened = graph.fused("Gelu", [dense(state, `${layer}.intermediate.dense`)]);
    state = norm(add(dense(widened, `${layer}.output.dense`), state), `${layer}.output.LayerNorm`);
  }

  if (classifies) {
    const pooled = graph.op("Tanh", [exactDense(firstOf(state, []), `${root}pooler.dense`)]);
    graph.output("logits", exactDense(pooled, "classifier"), [1, "labels"]);
  } else {
    graph.output("last_hidden_state", state, [1, "tokens", config.hidden_size]);
  }
  return graph.toBytes();
}

/** Rounds each row to whole numbers within ±`range`, with a scale of its own. */
function quantise(
  { shape: [rows = 0, columns = 0], values }: Weights,
  range: number,
  transpose: boolean,
): { bytes: Int8Array; scales: Float32Array; rows: number; columns: number } {
  const bytes = new Int8Array(values.length);
  const scales = new Float32Array(rows);
  for (let row = 0; row < rows; row++) {
    const line = values.subarray(row * columns, (row + 1) * columns);
    const scale = line.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / range || 1;
    scales[row] = scale;
    line.forEach((value, column) => {
      bytes[transpose ? column * rows + row : row * columns + column] = Math.round(value / scale);
    });
  }
  return { bytes, scales, rows, columns };
}
