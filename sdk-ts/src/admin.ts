import type { CallOptions, Data, WriteOptions } from "./arguments";
import { checked, lastOf } from "./channel";
import { type Output, writing } from "./files";
import type { TokenRole } from "./generated/enums";
import type * as requests from "./generated/requests";
import type {
  BackupReport,
  Compaction,
  DaemonStatus,
  NewToken,
  Reembedding,
  Settings,
  StoreCheck,
  Switches,
  Token,
  User,
} from "./generated/results";
import { Operations } from "./operations";
import type { Progress } from "./transfer";

/** The operations on the daemon as a whole. */
export class Admin extends Operations {
  status(options?: CallOptions): Promise<DaemonStatus> {
    return this.channel.call("GetStatus", {}, options);
  }

  /** The settings in force, defaults included. */
  settings(options?: CallOptions): Promise<Settings> {
    return this.channel.call("GetSettings", {}, options);
  }

  /** The users who own a memory. */
  users(options?: CallOptions): Promise<User[]> {
    return this.channel.gathered("ListUsers", "users", {}, options);
  }

  /** Corrects how a `sourceAgent` or `sourcePhase` is shown and filtered. */
  async aliasSource(name: string, options: { shownAs: string } & WriteOptions): Promise<void> {
    await this.channel.call("AliasSource", { name }, options);
  }

  /** Stops folder indexing, hooks and learning until `resume`, also across a restart. */
  pause(options?: WriteOptions): Promise<Switches> {
    return this.#set({ paused: true }, options);
  }

  resume(options?: WriteOptions): Promise<Switches> {
    return this.#set({ paused: false }, options);
  }

  /** Switches the daily runs for every user on or off. One that is left out stays as it is. */
  async schedule(
    options?: { decay?: boolean | undefined; consolidation?: boolean | undefined } & WriteOptions,
  ): Promise<Switches> {
    const { decay, consolidation, ...rest } = checked(options);
    return this.#set({ scheduledDecay: decay, scheduledConsolidation: consolidation }, rest);
  }

  /** Resolves when no file holds the bytes of anything that was erased. */
  compact(options?: CallOptions): Promise<Compaction> {
    return this.channel.call("Compact", {}, options);
  }

  /**
   * Writes the whole store to a path or a stream, while the daemon goes on serving. A path gets a
   * file that only its owner can read, whole or not at all.
   */
  async createBackup(
    file: Output,
    options?: CallOptions & Progress<BackupReport>,
  ): Promise<BackupReport> {
    const { onProgress, ...rest } = checked(options);
    return writing(file, "file", (write) => {
      const replies = this.channel.open("CreateBackup", {}, rest);
      return lastOf(replies, ({ data, report }) => write(data).then(() => report), onProgress);
    });
  }

  /** Reads every row and checks every file, and changes nothing. */
  checkStore(options?: CallOptions): Promise<StoreCheck> {
    return this.channel.call("CheckStore", {}, options);
  }

  /** Begins the change to the encoder that the settings file names. `status` follows it. */
  async reembed(options?: CallOptions): Promise<Reembedding> {
    return (await this.channel.call("Reembed", {}, options)).reembedding;
  }

  /** Makes a token for TCP. Its secret is shown once. */
  createToken(
    name: string,
    options: Omit<requests.CreateTokenRequest, "name"> & { role: TokenRole },
  ): Promise<NewToken> {
    return this.channel.call("CreateToken", { name }, options);
  }

  /** The oldest first, with those that were revoked. */
  tokens(options?: CallOptions): Promise<Token[]> {
    return this.channel.gathered("ListTokens", "tokens", {}, options);
  }

  /** By its name or id. Its open streams and calls end at once. */
  async revokeToken(name: string, options?: WriteOptions): Promise<Token> {
    return (await this.channel.call("RevokeToken", { name }, options)).token;
  }

  /** Asks the daemon to finish the calls under way, and stop or start again. */
  async shutdown(options?: requests.ShutdownRequest): Promise<void> {
    await this.channel.call("Shutdown", {}, options);
  }

  async #set(switches: Data, options?: WriteOptions): Promise<Switches> {
    return (await this.channel.call("SetSwitches", switches, options)).switches;
  }
}
