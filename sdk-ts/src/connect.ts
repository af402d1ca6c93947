import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { CallOptions, Identity } from "./arguments";
import { checked } from "./channel";
import { Client } from "./client";
import { type AnyEndpoint, Endpoint, POLL_MS } from "./endpoint";
import { channelFor, localZone } from "./identity";
import type { Credentials } from "./remote";
import { GrpcTransport } from "./transport";

// A stalled download must not hold a program for ever. It goes on in the daemon.
const STALLED_MS = 20_000;

export interface ConnectOptions extends Identity, Credentials, CallOptions {
  /** A socket or a `host:port`. Left out: COFIO_ADDRESS, else the socket of the home. */
  address?: string | undefined;
  /** In seconds a call. Left out: 60, and batches take as long as they need. */
  timeout?: number | undefined;
  /** Start the daemon if none runs, with the `cofio` command on the PATH. */
  start?: boolean | undefined;
}

/** Connects to the daemon. One that is started here is given time to load its model. */
export async function connect(options?: ConnectOptions): Promise<Client> {
  const { address, token, caFile, timeout, start, signal, ...identity } = checked(options);
  const endpoint = Endpoint.find(address, { token, caFile });
  const timezone = identity.timezone ?? localZone();
  const transport = new GrpcTransport(endpoint, timeout);
  const client = new Client(channelFor(transport, { ...identity, timezone }));
  signal?.throwIfAborted();
  if (await endpoint.isListening()) return client;
  if (!start) throw endpoint.notRunning();
  await endpoint.start(signal);
  await waitForEncoder(endpoint, signal);
  return client;
}

async function waitForEncoder(endpoint: AnyEndpoint, signal?: AbortSignal): Promise<void> {
  const client = new Client(channelFor(new GrpcTransport(endpoint), {}));
  try {
    let last: unknown;
    for (let deadline = Infinity; performance.now() < deadline; await sleep(POLL_MS)) {
      const { encoder } = await client.admin.status({ signal });
      if (encoder.state === "ready" || encoder.state === "missing") return;
      if (!isDeepStrictEqual(encoder, last))
        [last, deadline] = [encoder, performance.now() + STALLED_MS];
    }
  } finally {
    client.close();
  }
}
