// A throwaway daemon for tests.

import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "./client";
import { connect, type ConnectOptions } from "./connect";
import { Endpoint, POLL_MS } from "./endpoint";

export interface Daemon {
  readonly home: string;
  readonly address: string;
  connect(options?: Omit<ConnectOptions, "address">): Promise<Client>;
  /** Stops it, removes its home, and puts the environment back. */
  stop(): Promise<void>;
}

/**
 * Runs a daemon in a new home. Until `stop`, COFIO_HOME and COFIO_ADDRESS point to it, so the code
 * under test finds it by itself.
 */
export async function daemon(): Promise<Daemon> {
  const home = await realpath(await mkdtemp(join(tmpdir(), "cofio-")));
  const endpoint = new Endpoint(home);
  const { address } = endpoint;
  const restore = setEnvironment({ COFIO_HOME: home, COFIO_ADDRESS: address });
  let stopped: Promise<void> | undefined;
  const stop = () => (stopped ??= remove(endpoint).finally(restore));
  try {
    (await connect({ start: true })).close();
  } catch (error) {
    await stop();
    throw error;
  }
  return { home, address, connect: (options) => connect({ ...options, address }), stop };
}

async function remove(endpoint: Endpoint): Promise<void> {
  if (await endpoint.isListening()) {
    const client = await connect({ address: endpoint.address });
    const { pid } = await client.admin.status();
    await client.admin.shutdown();
    client.close();
    while (pid !== undefined && isRunning(pid)) await sleep(POLL_MS);
  }
  await rm(endpoint.home, { recursive: true, force: true, maxRetries: 10 });
}

function isRunning(pid: number): boolean {
  try {
    // The signal 0 only asks.
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function setEnvironment(values: Record<string, string | undefined>): () => void {
  const before = Object.fromEntries(Object.keys(values).map((name) => [name, process.env[name]]));
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined) Reflect.deleteProperty(process.env, name);
    else process.env[name] = value;
  }
  return () => setEnvironment(before);
}
