/** From a zod schema to JSON Schema, and from JSON text to the schema's type. */

import * as z from "zod";
import { exactInteger, parseJson } from "./json.js";

type Schema = z.core.$ZodType;

export class Shape<T> {
  readonly json: string;
  readonly #reader: Schema;

  constructor(schema: z.core.$ZodType<T>) {
    // The model writes what the schema takes in, before defaults and transforms.
    const json = z.toJSONSchema(schema, { io: "input", unrepresentable: "any", override });
    this.json = JSON.stringify(json).replace(BIGINT_BOUND, '"$1":$2');
    this.#reader = takingJson(schema, new Map());
  }

  /** Rejects with zod's error. */
  parse(text: string): Promise<T> {
    return z.parseAsync(this.#reader, parseJson(text)) as Promise<T>;
  }
}

// zod copies its result through JSON, which has no bigint.
const BIGINT_BOUND = /"x-bigint-(minimum|maximum)":"(-?\d+)"/g;
const NOT_JSON = new Set(["custom", "function", "map", "nan", "set", "symbol"]);

function override(node: { zodSchema: Schema; jsonSchema: object; path: unknown[] }): void {
  const { type } = node.zodSchema._zod.def;
  if (type === "date") Object.assign(node.jsonSchema, { type: "string", format: "date-time" });
  if (type === "bigint") Object.assign(node.jsonSchema, bigintSchema(node.zodSchema));
  if (NOT_JSON.has(type)) throw new TypeError(`JSON has no ${type}, at /${node.path.join("/")}`);
}

function bigintSchema(schema: Schema): object {
  const lows: bigint[] = [];
  const highs: bigint[] = [];
  for (const check of [schema, ...(schema._zod.def.checks ?? [])]) {
    const def = check._zod.def as { check?: string; format?: string; value?: bigint };
    const step = "inclusive" in def && def.inclusive ? 0n : 1n;
    if (def.check === "greater_than") lows.push(BigInt(def.value ?? 0) + step);
    if (def.check === "less_than") highs.push(BigInt(def.value ?? 0) - step);
    if (def.check === "bigint_format") {
      const [low, high] = z.core.util.BIGINT_FORMAT_RANGES[def.format as "int64" | "uint64"];
      lows.push(low);
      highs.push(high);
    }
  }
  const ascending = (a: bigint, b: bigint) => Number(a - b);
  return {
    type: "integer",
    "x-bigint-minimum": lows.sort(ascending).at(-1)?.toString(),
    "x-bigint-maximum": highs.sort(ascending).at(0)?.toString(),
  };
}

/** How each kind of leaf gets its own type from what `parseJson` gives. */
const CONVERSIONS: Record<string, (value: unknown) => unknown> = {
  bigint: (value) => (Number.isSafeInteger(value) ? BigInt(value as number) : value),
  date: (value) => (typeof value === "string" ? new Date(value) : value),
  // A bigint that would lose digits stays one, for another branch of a union or for an error.
  number(value) {
    if (typeof value !== "bigint" || !Number.isFinite(Number(value))) return value;
    const rounded = Number(value);
    return BigInt(rounded) === value || exactInteger(`${rounded}`) === value ? rounded : value;
  },
};
const CHILD = "catchall element in innerType left out rest right valueType".split(" ");
const CHILDREN = ["items", "options"];

/** Copies a schema, with those conversions before its leaves. */
function takingJson(schema: Schema, copies: Map<Schema, Schema>): Schema {
  const known = copies.get(schema);
  if (known) return known;
  const def = schema._zod.def;
  const convert = CONVERSIONS[def.type];
  if (convert) return z.preprocess(convert, schema);

  const copyOf = (child: Schema) => takingJson(child, copies);
  const changes: Record<string, unknown> = {};
  for (const key of CHILD) {
    if (Reflect.get(def, key)) changes[key] = copyOf(Reflect.get(def, key));
  }
  for (const key of CHILDREN) {
    if (Reflect.get(def, key)) changes[key] = Reflect.get(def, key).map(copyOf);
  }
  // A schema can contain itself only through these two, so they are copied on first use.
  if (schema instanceof z.core.$ZodObject) {
    const shape = {};
    for (const [key, child] of Object.entries(schema._zod.def.shape)) {
      Object.defineProperty(shape, key, { enumerable: true, get: () => copyOf(child) });
    }
    changes.shape = shape;
  }
  let base = def;
  if (schema instanceof z.core.$ZodLazy) {
    base = { type: "lazy", checks: def.checks };
    changes.getter = () => copyOf(schema._zod.innerType);
  }
  const copy = z.clone(schema, z.core.util.mergeDefs(base, changes));
  copies.set(schema, copy);
  return copy;
}
