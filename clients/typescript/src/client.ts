import { Agent, type AgentOptions, type Target } from "./agent.js";
import { type ClientOptions, Connection } from "./connection.js";

/** A connection to the daemon. While no run is in progress, it lets the process exit. */
export class Client {
  readonly #connection: Connection;

  constructor(options: ClientOptions = {}) {
    // Ignoring it would send the run to another daemon than the one meant.
    if (typeof options === "string") throw new TypeError("give the address as { address }");
    this.#connection = new Connection(options);
  }

  agent<T = unknown>(target?: Target, options: AgentOptions<T> = {}): Agent<T> {
    return new Agent(this.#connection, target, options);
  }

  close(): void {
    this.#connection.grpc.close();
  }
}
