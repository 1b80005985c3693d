/** Where the daemon is, how to reach it safely, and gRPC calls with generated messages. */

import { lstatSync, mkdirSync, readFileSync } from "node:fs";
import { type DescMessage, fromBinary, type MessageShape, toBinary } from "@bufbuild/protobuf";
import * as grpc from "@grpc/grpc-js";

/** PEM files. Without `caFile`, Node's authorities are trusted. */
export interface Tls {
  caFile?: string;
  certFile?: string;
  keyFile?: string;
}

export interface ClientOptions {
  /** `unix:PATH` or `HOST:PORT`. Default: where `tenon serve` listens without --listen. */
  address?: string;
  /** A function is asked before each call, so the token can be rotated. */
  token?: string | (() => string);
  /** Default: true for an address on another host. */
  tls?: Tls | boolean;
}

export function isLocal(address: string): boolean {
  return /^(unix:.+|(localhost|127(\.\d+){3}|\[::1\]):\d+)$/.test(address);
}

function defaultAddress(): string {
  const runtime = process.env.XDG_RUNTIME_DIR;
  const user = process.geteuid?.();
  const folder = runtime?.startsWith("/") ? `${runtime}/tenon` : `/tmp/tenon-${user}`;
  // Whoever owns the folder could put a socket of their own in the daemon's place, now or later.
  mkdirSync(folder, { mode: 0o700, recursive: true });
  if (lstatSync(folder).uid !== user) {
    throw new Error(`${folder} belongs to another user; give the daemon's address`);
  }
  return `unix:${folder}/tenon.sock`;
}

function credentials(tls: Tls | boolean): grpc.ChannelCredentials {
  if (!tls) return grpc.credentials.createInsecure();
  const files = tls === true ? [] : [tls.caFile, tls.keyFile, tls.certFile];
  const [ca, key, certificate] = files.map((file) => (file ? readFileSync(file) : null));
  return grpc.credentials.createSsl(ca, key, certificate);
}

export class Connection {
  readonly grpc: grpc.Client;
  readonly #token: ClientOptions["token"];

  constructor(options: ClientOptions) {
    const address = options.address || defaultAddress();
    this.grpc = new grpc.Client(address, credentials(options.tls ?? !isLocal(address)), {
      "grpc.max_receive_message_length": -1,
      "grpc.enable_http_proxy": isLocal(address) ? 0 : 1,
      // gRPC's own would leave a restarted daemon unnoticed for up to two minutes.
      "grpc.max_reconnect_backoff_ms": 1000,
    });
    this.#token = options.token;
  }

  metadata(extra: Record<string, string> = {}): grpc.Metadata {
    const metadata = new grpc.Metadata();
    for (const [key, value] of Object.entries(extra)) metadata.set(key, value);
    const token = typeof this.#token === "function" ? this.#token() : this.#token;
    // A token that was read from a file usually ends in a line break.
    if (token) metadata.set("authorization", `Bearer ${token.trim()}`);
    return metadata;
  }
}

function serializer<D extends DescMessage>(schema: D) {
  return (message: MessageShape<D>) => {
    const bytes = toBinary(schema, message);
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  };
}

/** A method of a generated service, as grpc-js describes one. */
export function definition<I extends DescMessage, O extends DescMessage>(method: {
  parent: { typeName: string };
  name: string;
  methodKind: string;
  input: I;
  output: O;
}): grpc.MethodDefinition<MessageShape<I>, MessageShape<O>> {
  return {
    path: `/${method.parent.typeName}/${method.name}`,
    requestStream: ["client_streaming", "bidi_streaming"].includes(method.methodKind),
    responseStream: ["server_streaming", "bidi_streaming"].includes(method.methodKind),
    requestSerialize: serializer(method.input),
    requestDeserialize: (bytes) => fromBinary(method.input, bytes),
    responseSerialize: serializer(method.output),
    responseDeserialize: (bytes) => fromBinary(method.output, bytes),
  };
}
