import { int8Product } from './int8-product.ts';
import { OnnxGraph, type OnnxModel } from './onnx-graph.ts';
import type { Tensor, Weights } from './safetensors.ts';

/** The fields of a model's config.json that the encoder reads. */
export interface ModernBertConfig {
  hidden_size: number;
  intermediate_size: number;
  num_attention_heads: number;
  num_hidden_layers: number;
  norm_eps: number;
  global_attn_every_n_layers: number;
  global_rope_theta: number;
  local_rope_theta: number;
  local_attention: number;
  cls_token_id: number;
  sep_token_id: number;
}

/** Longer texts are cut here, which bounds the time that one takes. */
export const MAX_TOKENS = 128;

interface Build {
  graph: OnnxGraph;
  weights: Weights;
  config: ModernBertConfig;
}

/** What one kind of layer knows of positions: rotary angles, and which tokens may see each other. */
interface Positions {
  cos: string;
  sin: string;
  mask?: string;
}

/**
 * Writes a ModernBERT encoder as an ONNX model, from its publisher's own weights. The input `tokens` holds one
 * text's token embeddings, as [tokens, hidden]. The output is the first token's final state, which stands for the text.
 */
export function modernBert(weights: Weights, config: ModernBertConfig): OnnxModel {
  const graph = new OnnxGraph();
  const build = { graph, weights, config };
  const tokens = graph.input('tokens');
  const length = graph.apply('Shape', [tokens], { end: 1 });
  const global = rotaryAngles(build, length, config.global_rope_theta);
  const local = { ...rotaryAngles(build, length, config.local_rope_theta), mask: windowMask(build, length) };

  let state = norm(build, 'embeddings.norm', tokens);
  for (let index = 0; index < config.num_hidden_layers; index++) {
    const layer = `layers.${index}`;
    const positions = index % config.global_attn_every_n_layers === 0 ? global : local;
    const normed = index === 0 ? state : norm(build, `${layer}.attn_norm`, state);
    state = graph.apply('Add', [state, attention(build, layer, normed, positions)]);
    state = graph.apply('Add', [state, feedForward(build, layer, state)]);
  }
  return graph.serialize(norm(build, 'final_norm', slice(graph, state, 0, 0, 1)));
}

function attention(build: Build, layer: string, input: string, positions: Positions): string {
  const { graph, config } = build;
  const heads = config.num_attention_heads;
  const size = config.hidden_size / heads;
  const projected = linear(build, `${layer}.attn.Wqkv`, input);
  const split = graph.apply('Reshape', [projected, graph.integers(-1, 3 * heads, size)]);
  const byHead = graph.apply('Transpose', [split], { perm: [1, 0, 2] });
  const part = (index: number): string => slice(graph, byHead, 0, index * heads, (index + 1) * heads);

  const queries = rotate(graph, part(0), size, positions);
  const keys = graph.apply('Transpose', [rotate(graph, part(1), size, positions)], { perm: [0, 2, 1] });
  const scale = graph.floats({ shape: [], values: Float32Array.of(size ** -0.5) });
  const scores = graph.apply('Mul', [graph.apply('MatMul', [queries, keys]), scale]);
  const visible = positions.mask ? graph.apply('Add', [scores, positions.mask]) : scores;
  const mixed = graph.apply('MatMul', [graph.apply('Softmax', [visible]), part(2)]);

  const byToken = graph.apply('Transpose', [mixed], { perm: [1, 0, 2] });
  return linear(build, `${layer}.attn.Wo`, graph.apply('Reshape', [byToken, graph.integers(-1, config.hidden_size)]));
}

function feedForward(build: Build, layer: string, input: string): string {
  const { graph, config } = build;
  const width = config.intermediate_size;
  const projected = linear(build, `${layer}.mlp.Wi`, norm(build, `${layer}.mlp_norm`, input));
  const signal = slice(graph, projected, 1, 0, width);
  const activated = graph.apply('Mul', [signal, graph.apply('Sigmoid', [signal])]);
  const gated = graph.apply('Mul', [activated, slice(graph, projected, 1, width, 2 * width)]);
  return linear(build, `${layer}.mlp.Wo`, gated);
}

function rotate(graph: OnnxGraph, input: string, size: number, { cos, sin }: Positions): string {
  const halves = [graph.apply('Neg', [slice(graph, input, 2, size / 2, size)]), slice(graph, input, 2, 0, size / 2)];
  const turned = graph.apply('Concat', halves, { axis: 2 });
  return graph.apply('Add', [graph.apply('Mul', [input, cos]), graph.apply('Mul', [turned, sin])]);
}

function rotaryAngles({ graph, config }: Build, length: string, theta: number): Positions {
  const half = config.hidden_size / config.num_attention_heads / 2;
  const table = matrix(2 * half, (position, column) => position / theta ** ((column % half) / half));
  const angles = graph.apply('Slice', [graph.floats(table), graph.integers(0), length]);
  return { cos: graph.apply('Cos', [angles]), sin: graph.apply('Sin', [angles]) };
}

function windowMask({ graph, config }: Build, length: string): string {
  const table = matrix(MAX_TOKENS, (row, column) => (Math.abs(row - column) > config.local_attention / 2 ? -1e9 : 0));
  const corner = graph.apply('Concat', [length, length], { axis: 0 });
  return graph.apply('Slice', [graph.floats(table), graph.integers(0, 0), corner]);
}

function matrix(columns: number, cell: (row: number, column: number) => number): Tensor {
  const empty = new Float32Array(MAX_TOKENS * columns);
  const values = empty.map((_, index) => cell(Math.floor(index / columns), index % columns));
  return { shape: [MAX_TOKENS, columns], values };
}

function linear({ graph, weights }: Build, name: string, input: string): string {
  return int8Product(graph, input, weights.tensor(`${name}.weight`));
}

function norm({ graph, weights, config }: Build, name: string, input: string): string {
  const scale = graph.floats(weights.tensor(`${name}.weight`));
  return graph.apply('LayerNormalization', [input, scale], { epsilon: config.norm_eps });
}

function slice(graph: OnnxGraph, input: string, axis: number, from: number, to: number): string {
  return graph.apply('Slice', [input, graph.integers(from), graph.integers(to), graph.integers(axis)]);
}
