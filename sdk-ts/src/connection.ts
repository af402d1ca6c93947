// One HTTP/2 connection to the daemon.
//
// Connect's own Http2SessionManager is not used: when a call or a close follows the daemon's GOAWAY
// closely, it leaves an error with no listener, which ends the process.

import { type ClientHttp2Session, connect, type OutgoingHttpHeaders } from "node:http2";
import type { Transport } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import type { AnyEndpoint } from "./endpoint";

const REQUEST_BYTES = 64 << 20;
/** Node's default of 10 refuses new calls while a large one is being sent. */
const SESSION_MEGABYTES = 4096;

/** It is opened at its first use, and again after a break. While idle, it keeps no process alive. */
export class Connection {
  readonly authority: string;
  readonly grpc: Transport;
  readonly #endpoint: AnyEndpoint;
  /** With how many calls each has. One that the daemon is closing lasts until its calls end. */
  readonly #sessions = new Map<ClientHttp2Session, number>();

  constructor(endpoint: AnyEndpoint) {
    this.#endpoint = endpoint;
    this.authority = endpoint.origin;
    this.grpc = createGrpcTransport({
      baseUrl: this.authority,
      sessionManager: this,
      acceptCompression: [],
      writeMaxBytes: REQUEST_BYTES,
    });
  }

  request(method: string, path: string, headers: OutgoingHttpHeaders) {
    const usable = [...this.#sessions.keys()].find((one) => !one.closed && !one.destroyed);
    const session = usable ?? this.#open();
    const all = { ...headers, ...this.#endpoint.headers, ":method": method, ":path": path };
    const stream = session.request(all);
    this.#count(session, 1);
    // After a GOAWAY, Node takes a reset for a clean close, and Connect would wait on for a reply.
    const unanswered = () => stream.emit("error", new Error("the connection closed with no reply"));
    stream.once("close", unanswered).once("response", () => stream.off("close", unanswered));
    return Promise.resolve(stream.on("error", ignore).on("close", () => this.#count(session, -1)));
  }

  notifyResponseByteRead(): void {
    // It only matters to a connection that sends pings.
  }

  /** Fails the calls under way. */
  hangUp(): void {
    for (const session of this.#sessions.keys()) session.destroy(new Error("the client hung up"));
  }

  #open(): ClientHttp2Session {
    const session = connect(this.authority, {
      createConnection: () => this.#endpoint.dial(),
      maxSessionMemory: SESSION_MEGABYTES,
    });
    this.#sessions.set(session, 0);
    return session
      .on("error", ignore)
      .on("close", () => this.#sessions.delete(session))
      .on("goaway", () => {
        // Left to Node, an idle one would stay open, and the daemon would wait for it.
        if (!this.#sessions.get(session)) session.destroy();
      });
  }

  #count(session: ClientHttp2Session, change: number): void {
    if (session.destroyed) return;
    const calls = (this.#sessions.get(session) ?? 0) + change;
    this.#sessions.set(session, calls);
    if (calls) session.ref();
    else if (session.closed) session.destroy();
    else session.unref();
  }
}

function ignore(): void {
  // Each call under way fails by itself, and with none there is nobody to tell.
}
