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
  message Constant { repeated int64 shape = 1; optional int32 type = 2; optional string name = 8; optional bytes data = 9; }
  message Port { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensor = 1; }
  message TensorType { optional int32 element = 1; }`;

const OPERATOR_SETS = [{ version: 17 }, { domain: 'com.microsoft', version: 1 }];
const ELEMENT = { float32: 1, int8: 3, int64: 7 };
const ATTRIBUTE = { float: 1, integer: 2, integers: 7 };

type Attributes = Record<string, number | number[]>;

/** Builds an ONNX model in memory. Each method returns the name of the value that it adds. */
export class OnnxGraph {
  readonly #nodes: object[] = [];
  readonly #constants: object[] = [];
  readonly #inputs: object[] = [];

  input(name: string): string {
    this.#inputs.push(port(name));
    return name;
  }

  floats({ shape, values }: Tensor): string {
    return this.#constant(shape, ELEMENT.float32, values);
  }

  bytes(shape: number[], values: Int8Array): string {
    return this.#constant(shape, ELEMENT.int8, values);
  }

  integers(...values: number[]): string {
    return this.#constant([values.length], ELEMENT.int64, BigInt64Array.from(values, BigInt));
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

  serialize(output: string): Uint8Array {
    const graph = {
      name: 'graph',
      nodes: this.#nodes,
      constants: this.#constants,
      inputs: this.#inputs,
      outputs: [port(output)],
    };
    const model = protobuf.parse(SCHEMA).root.lookupType('Model');
    return model.encode({ irVersion: 8, opsets: OPERATOR_SETS, graph }).finish();
  }

  #constant(shape: number[], type: number, values: ArrayBufferView): string {
    const name = `constant${this.#constants.length}`;
    this.#constants.push({ name, shape, type, data: new Uint8Array(values.buffer) });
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
