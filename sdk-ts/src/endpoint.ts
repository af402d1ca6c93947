// Finds the daemon, and starts it when asked to.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type FileHandle, mkdir, open, readFile } from "node:fs/promises";
import { createConnection, type Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PermissionDenied, refusal, Unavailable, wrongType } from "./errors";
import { addressOf, findHome, socketAt, socketPath } from "./home";
import { type Credentials, RemoteEndpoint } from "./remote";

export const POLL_MS = 20;
const START_MS = 120_000;
/** The exit status of a daemon that found another on its home. */
const ALREADY_RUNNING = 3;

export type AnyEndpoint = Endpoint | RemoteEndpoint;

/** A daemon on this machine, whose socket needs no token. */
export class Endpoint {
  readonly remote = false;
  readonly origin = "http://localhost";
  readonly headers = {};
  readonly address: string;

  constructor(
    readonly home: string,
    readonly socket = socketPath(home),
  ) {
    this.address = addressOf(socket);
  }

  static find(given?: string, credentials: Credentials = {}): AnyEndpoint {
    const address = [given, process.env.COFIO_ADDRESS].find(Boolean);
    if (address && typeof address !== "string") throw wrongType("address", "a string", address);
    const socket = address ? socketAt(address) : undefined;
    if (address && !socket) return new RemoteEndpoint(address, credentials);
    if (credentials.token != null) {
      const fix = "give an address of the form host:port";
      throw refusal("token", `would limit nothing on a socket, whose caller is an admin; ${fix}`);
    }
    return new Endpoint(findHome(), socket);
  }

  dial(): Socket {
    return createConnection({ path: this.socket });
  }

  async isListening(): Promise<boolean> {
    const probe = this.dial();
    try {
      await once(probe, "connect");
      return true;
    } catch (error) {
      const { code = "", message } = error as NodeJS.ErrnoException;
      if (["ENOENT", "ENOTDIR", "ECONNREFUSED"].includes(code)) return false;
      if (["EACCES", "EPERM"].includes(code)) {
        const fix = "set COFIO_HOME to your own";
        throw new PermissionDenied(
          `${this.socket} belongs to another user; ${fix}`,
          "SOCKET_NOT_YOURS",
        );
      }
      throw new Unavailable(`${this.socket} cannot be opened: ${message}`, "NO_DAEMON");
    } finally {
      probe.destroy();
    }
  }

  notRunning(): Unavailable {
    const fix = "run `cofio start`, or connect with start: true";
    return new Unavailable(`no Cofio daemon answers at ${this.address}; ${fix}`, "NO_DAEMON");
  }

  /** Resolves when a daemon listens: the one started here, or one that won the race. */
  async start(signal?: AbortSignal): Promise<void> {
    if (this.socket !== socketPath(this.home)) {
      const message =
        `no Cofio daemon answers at ${this.address}, which is not the address of ${this.home}; ` +
        "run `cofio start` with its COFIO_HOME, or name no address";
      throw new Unavailable(message, "NO_DAEMON");
    }
    const [log, deadline] = [join(this.home, "daemon.log"), performance.now() + START_MS];
    let [daemon, logSize] = await this.#spawn(log);
    while (!(await this.isListening())) {
      signal?.throwIfAborted();
      if (performance.now() > deadline) throw notStarted(`did not start in time; see ${log}`);
      if (daemon.exitCode === ALREADY_RUNNING) {
        // The other may be on its way out rather than in.
        await sleep(10 * POLL_MS);
        if (!(await this.isListening())) [daemon, logSize] = await this.#spawn(log);
      } else if (daemon.exitCode !== null || daemon.signalCode) {
        const logged = await readFile(log);
        // It may have been rotated meanwhile.
        const said = logged.toString("utf8", logged.length < logSize ? 0 : logSize).trim();
        const cause = said.slice(said.lastIndexOf("\n") + 1).replace(/^cofio: /, "");
        throw notStarted(`could not start: ${cause || `see ${log}`}`);
      }
      await sleep(POLL_MS);
    }
  }

  async #spawn(log: string): Promise<[ChildProcess, number]> {
    let output: FileHandle | undefined;
    try {
      await mkdir(this.home, { mode: 0o700, recursive: true });
      output = await open(log, "a", 0o600);
      const { size } = await output.stat();
      const daemon = spawn("cofio", ["serve"], {
        stdio: ["ignore", output.fd, output.fd],
        cwd: this.home,
        env: { ...process.env, COFIO_HOME: this.home },
        detached: true,
      });
      await once(daemon, "spawn");
      daemon.unref();
      return [daemon, size];
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      throw output && code === "ENOENT"
        ? notStarted(
            "could not start: `cofio` is not on the PATH; install it, or run `cofio start`",
          )
        : notStarted(`could not start in ${this.home}: ${message}; check COFIO_HOME`);
    } finally {
      await output?.close();
    }
  }
}

function notStarted(why: string): Unavailable {
  return new Unavailable(`the daemon ${why}`, "START_FAILED");
}
