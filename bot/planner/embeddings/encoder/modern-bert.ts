import { type Address, type Kernels, loadKernels } from './kernels/kernels.ts';
import type { Weights } from './safetensors.ts';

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

/** A part of the model, with its weights loaded. It reads the first `tokens` rows of one matrix, and writes another. */
type Part = (source: Address, target: Address, tokens: number) => void;

/** Loads a ModernBERT encoder. It gives the final state of the first token, which stands for the text. */
export function modernBert(weights: Weights, config: ModernBertConfig): (ids: number[]) => Float32Array {
  const { hidden_size: width, intermediate_size: inner, num_attention_heads: heads } = config;
  const size = width / heads;
  const kernels = loadKernels();
  const rows = (floats: number): Address => kernels.allocate(MAX_TOKENS * floats);
  const [state, narrow, change, gated, scores] = [rows(width), rows(width), rows(width), rows(inner), rows(2)];
  const wide = rows(Math.max(3 * width, 2 * inner));
  const unpacked = kernels.allocate(Math.max(3 * width, 2 * inner) * width);

  const read = (name: string, target: Address, count: number, row?: number): Address => {
    weights.read(`${name}.weight`, new Uint16Array(kernels.memory.buffer, target, count), row);
    kernels.widen(target, count);
    return target;
  };
  const norm = (name: string): Part => {
    const scales = read(name, kernels.allocate(width), width);
    return (source, target, tokens) => kernels.norm(source, scales, target, tokens, width, config.norm_eps);
  };
  const linear = (name: string, inputs: number, outputs: number): Part => {
    const packed = kernels.pack(read(name, unpacked, outputs * inputs), outputs, inputs);
    return (source, target, tokens) => kernels.multiply(source, packed, target, tokens, outputs, inputs);
  };
  const global = { angles: rotaryAngles(kernels, size, config.global_rope_theta), reach: MAX_TOKENS };
  const local = { angles: rotaryAngles(kernels, size, config.local_rope_theta), reach: config.local_attention / 2 };

  const layer = (index: number): ((tokens: number) => void) => {
    const name = `layers.${index}`;
    const { angles, reach } = index % config.global_attn_every_n_layers === 0 ? global : local;
    const attentionNorm = index === 0 ? copy : norm(`${name}.attn_norm`);
    const attentionIn = linear(`${name}.attn.Wqkv`, width, 3 * width);
    const attentionOut = linear(`${name}.attn.Wo`, width, width);
    const feedNorm = norm(`${name}.mlp_norm`);
    const feedIn = linear(`${name}.mlp.Wi`, width, 2 * inner);
    const feedOut = linear(`${name}.mlp.Wo`, inner, width);

    return (tokens) => {
      attentionNorm(state, narrow, tokens);
      attentionIn(narrow, wide, tokens);
      kernels.rotate(wide, angles, tokens, heads, size);
      // After the last layer, only the first token is read.
      const needed = index === config.num_hidden_layers - 1 ? 1 : tokens;
      for (let token = 0; token < needed; token++) {
        const [from, to] = [Math.max(0, token - reach), Math.min(tokens, token + reach + 1)];
        kernels.attend(wide, scores, narrow, token, from, to, heads, size);
      }
      attentionOut(narrow, change, needed);
      kernels.add(change, state, needed * width);

      feedNorm(state, narrow, needed);
      feedIn(narrow, wide, needed);
      kernels.gate(wide, gated, needed, inner);
      feedOut(gated, change, needed);
      kernels.add(change, state, needed * width);
    };
  };
  const copy: Part = (source, target, tokens) =>
    new Uint8Array(kernels.memory.buffer).copyWithin(target, source, source + tokens * width * 4);

  const [firstNorm, finalNorm] = [norm('embeddings.norm'), norm('final_norm')];
  const layers = Array.from({ length: config.num_hidden_layers }, (_, index) => layer(index));

  return (ids) => {
    for (const [token, id] of ids.entries()) read('embeddings.tok_embeddings', state + token * width * 4, width, id);
    firstNorm(state, state, ids.length);
    for (const apply of layers) apply(ids.length);
    finalNorm(state, state, 1);
    return new Float32Array(kernels.memory.buffer, state, width).slice();
  };
}

/** For each position, the cosines of half a head's angles and then their sines. */
function rotaryAngles(kernels: Kernels, size: number, theta: number): Address {
  const half = size / 2;
  const table = Float32Array.from({ length: MAX_TOKENS * size }, (_, index) => {
    const angle = Math.floor(index / size) / theta ** ((index % half) / half);
    return index % size < half ? Math.cos(angle) : Math.sin(angle);
  });
  const angles = kernels.allocate(table.length);
  new Float32Array(kernels.memory.buffer, angles).set(table);
  return angles;
}
