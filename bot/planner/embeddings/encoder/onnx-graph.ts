import protobuf from 'protobufjs';
import type { Tensor } from './safetensors.ts';

/** The few fields of onnx.proto that a simple graph needs, under their official numbers. */
const SCHEMA = `syntax = "proto2";
  message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
  message Opset { optional string domain = 1; optional int64 version = 2; }
  message Graph {
    repeated Node nodes = 1; optional string name = 2; repeated Constant constants = 5;
    repeated Port inputs = 11; repeated Port outputs = 12;
  }
  message Node {
    repeated string inputs = 1; repeated string outputs = 2; optional string operator = 4;
    repeated Attribute attributes = 5; optional string domain = 7;
  }
  message Attribute {
    optional string name = 1; optional float f = 2; optional int64 i = 3; repeated int64 ints = 8;
    optional int32 type = 20;
  }
  message Constant {
    repeated int64 shape = 1; optional int32 type = 2; optional string name = 8; optional bytes data = 9;
    repeated Entry externalData = 13; optional int32 dataLocation = 14;
  }
  message Entry { optional string key = 1; optional string value = 2; }
  message Port { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensor = 1; }
  message TensorType { optional int32 element = 1; }`;

const OPERATOR_SETS = [{ version: 17 }, { domain: 'com.microsoft', version: 1 }];
const ELEMENT = { float32: 1, int8: 3, int64: 7 };
const ATTRIBUTE = { float: 1, integer: 2, integers: 7 };
const EXTERNAL = 1;
const MATRICES = 'matrices';
const MAX_MATRICES_BYTES = 2 ** 28;

type Attributes = Record<string, number | number[]>;

export interface OnnxModel {
  model: Uint8Array;
  /** Its external data. Inside the model, the runtime would copy them several times over and keep all that memory. */
  matrices: { path: string; data: Uint8Array<ArrayBuffer> };
}

/** Builds an ONNX model in memory. Each method returns the name of the value that it adds. */
export class OnnxGraph {
  readonly #nodes: object[] = [];
  readonly #constants: object[] = [];
  readonly #inputs: object[] = [];
  readonly #matrices = new ArrayBuffer(0, { maxByteLength: MAX_MATRICES_BYTES });

  input(name: string): string {
    this.#inputs.push(port(name));
    return name;
  }

  floats({ shape, values }: Tensor): string {
    return this.#constant(shape, ELEMENT.float32, { data: new Uint8Array(values.slice().buffer) });
  }

  /** An 8-bit matrix, whose `values` are for the caller to fill. */
  matrix(rows: number, columns: number): { name: string; values: Int8Array } {
    const [offset, length] = [this.#matrices.byteLength, rows * columns];
    this.#matrices.resize(offset + length);
    const place = Object.entries({ location: MATRICES, offset, length });
    const externalData = place.map(([key, value]) => ({ key, value: String(value) }));
    const name = this.#constant([rows, columns], ELEMENT.int8, { externalData, dataLocation: EXTERNAL });
    return { name, values: new Int8Array(this.#matrices, offset, length) };
  }

  integers(...values: number[]): string {
    const data = new Uint8Array(BigInt64Array.from(values, BigInt).buffer);
    return this.#constant([values.length], ELEMENT.int64, { data });
  }

  /** An operator from outside the standard set is named `domain:Operator`. */
  apply(name: string, inputs: string[], attributes: Attributes = {}): string {
    const [operator, domain] = name.split(':').reverse();
    const output = `value${this.#nodes.length}`;
    this.#nodes.push({
      operator,
      domain,
      inputs,
      outputs: [output],
      attributes: Object.entries(attributes).map(attribute),
    });
    return output;
  }

  serialize(output: string): OnnxModel {
    const graph = {
      name: 'graph',
      nodes: this.#nodes,
      constants: this.#constants,
      inputs: this.#inputs,
      outputs: [port(output)],
    };
    const type = protobuf.parse(SCHEMA).root.lookupType('Model');
    const model = type.encode({ irVersion: 8, opsets: OPERATOR_SETS, graph }).finish();
    return { model, matrices: { path: MATRICES, data: new Uint8Array(this.#matrices) } };
  }

  #constant(shape: number[], type: number, content: object): string {
    const name = `constant${this.#constants.length}`;
    this.#constants.push({ name, shape, type, ...content });
    return name;
  }
}

function port(name: string): object {
  return { name, type: { tensor: { element: ELEMENT.float32 } } };
}

function attribute([name, value]: [string, number | number[]]): object {
  if (Array.isArray(value)) return { name, type: ATTRIBUTE.integers, ints: value };
  return Number.isInteger(value)
    ? { name, type: ATTRIBUTE.integer, i: value }
    : { name, type: ATTRIBUTE.float, f: value };
}
