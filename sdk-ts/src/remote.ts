// A daemon that is reached over TCP, with a token. Beyond loopback that is always through TLS.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { BlockList, createConnection, isIP, isIPv6, type Socket } from "node:net";
import { connect as connectSecurely } from "node:tls";
import type { Path } from "./arguments";
import { PermissionDenied, refusal, Unavailable } from "./errors";
import { absolute } from "./home";

export interface Credentials {
  /** For a `host:port`. Left out: COFIO_TOKEN, else what COFIO_TOKEN_FILE holds. */
  token?: string | undefined;
  /** The authority that signed the daemon's certificate. Left out: COFIO_CA_FILE, else Node's. */
  caFile?: Path | undefined;
}

const ADDRESS = /^(?:\[([\da-fA-F:.]+)\]|([\w-]{1,63}(?:\.[\w-]{1,63})*\.?)):(\d{1,5})$/;
const CONNECT_MS = 10_000;
const KEEPALIVE_MS = 60_000;
const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");
/** By Node's error code. The first that fits counts. */
const TLS_FAULTS: [RegExp, string][] = [
  [/WRONG_VERSION_NUMBER/, "does not speak TLS; on loopback, leave out the CA file"],
  [/ALTNAME/, "has a certificate for another name; use a name that it lists"],
  [
    /CERT|SIGNATURE/,
    "has a certificate that has expired, or is not trusted; set COFIO_CA_FILE to that of the " +
      "authority that signed it",
  ],
];

export class RemoteEndpoint {
  readonly remote = true;
  readonly usesTls: boolean;
  readonly #host: string;
  readonly #port: number;
  readonly #token: string;
  readonly #authorities: string | undefined;

  constructor(
    readonly address: string,
    { token, caFile }: Credentials,
  ) {
    const [, bracketed, plain, port] = ADDRESS.exec(address) ?? [];
    [this.#host, this.#port] = [bracketed ?? plain ?? "", Number(port)];
    if (!this.#port || !URL.canParse(`http://${address}`)) {
      // It is not quoted, since it may be a misplaced token, or a URL with a password.
      throw refusal("address", "must have the form host:port or unix:///path/to/socket");
    }
    this.#token = tokenFor(address, token);
    this.#authorities = authoritiesIn([caFile, process.env.COFIO_CA_FILE].find(Boolean));
    this.usesTls = this.#authorities !== undefined || !isLoopback(this.#host);
  }

  get origin(): string {
    return `${this.usesTls ? "https" : "http"}://${this.address}`;
  }

  get headers(): Record<string, string> {
    return { authorization: `Bearer ${this.#token}` };
  }

  dial(): Socket {
    const [host, port] = [this.#host, this.#port];
    const servername = isIP(host) ? undefined : host;
    const socket = this.usesTls
      ? connectSecurely({ host, port, servername, ca: this.#authorities, ALPNProtocols: ["h2"] })
      : createConnection({ host, port });
    // Or a stream would wait for ever on a machine that has left the network.
    return socket.setKeepAlive(true, KEEPALIVE_MS).setNoDelay();
  }

  async isListening(): Promise<boolean> {
    const probe = createConnection({ host: this.#host, port: this.#port });
    try {
      await once(probe, "connect", { signal: AbortSignal.timeout(CONNECT_MS) });
      return true;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "ECONNREFUSED") return false;
      const cause = code === "ABORT_ERR" ? "timed out" : String(code);
      throw new Unavailable(`${this.address} cannot be reached: ${cause}`, "NO_DAEMON");
    } finally {
      probe.destroy();
    }
  }

  notRunning(failure?: unknown): Unavailable {
    for (let error = failure; error instanceof Error; error = error.cause) {
      const code = String((error as NodeJS.ErrnoException).code);
      const [, fault] = TLS_FAULTS.find(([codes]) => codes.test(code)) ?? [];
      if (fault) return new Unavailable(`the daemon at ${this.address} ${fault}`, "TLS_FAILED");
    }
    const fix = "check that it runs there, and its [tcp] address";
    const hint = this.usesTls ? "" : ". If it has a certificate, set COFIO_CA_FILE";
    const message = `no Cofio daemon answers at ${this.address}; ${fix}${hint}`;
    return new Unavailable(message, "NO_DAEMON");
  }

  /** Only its own machine can. */
  start(): Promise<void> {
    return Promise.reject(this.notRunning());
  }
}

function isLoopback(host: string): boolean {
  if (!isIP(host)) return host.toLowerCase() === "localhost";
  return LOOPBACK.check(host, isIPv6(host) ? "ipv6" : "ipv4");
}

function tokenFor(address: string, given: unknown): string {
  const { COFIO_TOKEN: variable = "", COFIO_TOKEN_FILE: named } = process.env;
  const file = given == null && !variable ? named : undefined;
  const found = file ? read("token", file) : (given ?? variable);
  // This also takes off a BOM.
  const token = typeof found === "string" ? found.trim() : undefined;
  if (token === "") {
    const fix = "get one from its admin (`cofio token create`), and set COFIO_TOKEN";
    throw new PermissionDenied(`${address} needs a token; ${fix}`, "TOKEN_MISSING");
  }
  if (token && /^[!-~]{1,256}$/.test(token)) return token;
  const must = file ? `${file} must hold, in UTF-8,` : "must be";
  throw refusal("token", `${must} the one word that \`cofio token create\` printed`);
}

function authoritiesIn(file?: Path): string | undefined {
  if (!file) return undefined;
  const pem = read("caFile", file).trimStart();
  if (pem.includes("-----BEGIN CERTIFICATE-----")) return pem;
  throw refusal("caFile", `${String(file)} holds no certificate in PEM`);
}

function read(argument: string, file: Path): string {
  try {
    return readFileSync(file instanceof URL ? file : absolute(file), "utf8");
  } catch (error) {
    throw refusal(argument, `${String(file)} cannot be read: ${(error as Error).message}`);
  }
}
