// Carries calls to the daemon, over gRPC.

import { setTimeout as sleep } from "node:timers/promises";
import type { DescMethod, DescMethodStreaming, DescMethodUnary, Message } from "@bufbuild/protobuf";
import { Code, ConnectError, type StreamResponse } from "@connectrpc/connect";
import type { Data } from "./arguments";
import { Connection } from "./connection";
import { decode } from "./decoding";
import type { AnyEndpoint } from "./endpoint";
import { InvalidInput, refusal, Unavailable } from "./errors";
import { ENDLESS, LONG } from "./methods";
import { errorFrom } from "./status";

const DEFAULT_TIMEOUT_MS = 60_000;
/** gRPC's header has room for eight digits. */
const LONGEST_TIMEOUT_MS = 99_999_999;
/** A write has a request id or is harmless to repeat, so it may be retried during a restart. */
const BACKOFFS_MS = [50, 100, 200, 400];

export interface Exchange {
  signal: AbortSignal | undefined;
  /** The requests that follow the first, in a two-way stream. */
  more?: AsyncIterable<Message>;
}

export interface Transport {
  /** The daemon may be on another machine. */
  readonly remote: boolean;
  send(method: DescMethod, request: Message, signal?: AbortSignal): Promise<Data>;
  /** Resolves once the daemon has begun to answer. It ends with the replies, or the signal. */
  open(method: DescMethod, request: Message, exchange: Exchange): Promise<AsyncIterable<Data>>;
  close(): void;
}

export class GrpcTransport implements Transport {
  readonly remote: boolean;
  readonly #endpoint: AnyEndpoint;
  readonly #timeoutMs: number | undefined;
  readonly #shared: Connection;
  readonly #streams = new Set<() => void>();
  #closed = false;

  constructor(endpoint: AnyEndpoint, timeout?: number) {
    if (timeout != null && !(typeof timeout === "number" && timeout > 0 && timeout < 1e9)) {
      throw refusal("timeout", "must be a number of seconds above 0 and below a billion");
    }
    this.remote = endpoint.remote;
    this.#endpoint = endpoint;
    this.#timeoutMs = timeout && Math.min(Math.ceil(timeout * 1000), LONGEST_TIMEOUT_MS);
    this.#shared = new Connection(endpoint);
  }

  async send(method: DescMethod, request: Message, signal?: AbortSignal): Promise<Data> {
    const limit = this.#timeoutMs ?? (LONG.has(method.name) ? Infinity : DEFAULT_TIMEOUT_MS);
    const deadline = performance.now() + limit;
    for (let tries = 0; ; tries++) {
      this.#checkWanted(signal);
      const left =
        limit === Infinity ? undefined : Math.max(Math.ceil(deadline - performance.now()), 1);
      let reply: Message;
      try {
        const unary = method as DescMethodUnary;
        reply = (await this.#shared.grpc.unary(unary, signal, left, undefined, request)).message;
      } catch (failure) {
        this.#checkWanted(signal);
        const [error, backoff] = [this.#errorFrom(failure), BACKOFFS_MS[tries]];
        if (!(error instanceof Unavailable) || error.reason === "TIMEOUT" || !backoff) throw error;
        await sleep(backoff);
        continue;
      }
      return decode(method.output, reply);
    }
  }

  async open(method: DescMethod, request: Message, { signal, more }: Exchange) {
    this.#checkWanted(signal);
    // On a shared connection, replies that a reader left unread would keep the process alive.
    const [own, ending] = [new Connection(this.#endpoint), new AbortController()];
    const end = () => {
      this.#streams.delete(end);
      signal?.removeEventListener("abort", end);
      ending.abort();
      own.hangUp();
    };
    this.#streams.add(end);
    signal?.addEventListener("abort", end);
    const failed = (failure: unknown) => {
      end();
      signal?.throwIfAborted();
      return this.#closed ? closed() : this.#errorFrom(failure);
    };
    async function* requests(): AsyncGenerator<Message> {
      yield request;
      // The daemon may refuse the first, and what was sent meanwhile would hide its reason.
      if (more && (await opening).header.has("cofio-accepted")) yield* more;
    }
    const timeout = ENDLESS.has(method.name) ? undefined : this.#timeoutMs;
    const streaming = method as DescMethodStreaming;
    const opening: Promise<StreamResponse> = own.grpc.stream(
      streaming,
      ending.signal,
      timeout,
      undefined,
      requests(),
    );
    const { message: replies } = await opening.catch((failure: unknown) => {
      throw failed(failure);
    });
    return (async function* () {
      try {
        for await (const reply of replies) {
          ending.signal.throwIfAborted();
          yield decode(method.output, reply);
        }
      } catch (failure) {
        throw failed(failure);
      } finally {
        end();
      }
    })();
  }

  close(): void {
    this.#closed = true;
    this.#shared.hangUp();
    for (const end of this.#streams) end();
  }

  #checkWanted(signal?: AbortSignal): void {
    signal?.throwIfAborted();
    if (this.#closed) throw closed();
  }

  #errorFrom(failure: unknown) {
    const { code, rawMessage } = ConnectError.from(failure);
    if (code === Code.ResourceExhausted && rawMessage.includes("writeMaxBytes")) {
      return new InvalidInput(
        "the call is over the limit of 64 MiB; send it in parts",
        "LIMIT_EXCEEDED",
      );
    }
    return errorFrom(failure, this.#endpoint);
  }
}

function closed(): Unavailable {
  return new Unavailable("this client is closed; connect again", "CLIENT_CLOSED");
}
