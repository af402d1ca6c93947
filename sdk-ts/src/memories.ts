import {
  type CallOptions,
  type Changes,
  type Fields,
  type Filters,
  idOf,
  type MemoryRef,
  oneOrMany,
  type WriteOptions,
} from "./arguments";
import { checked } from "./channel";
import type { Feedback } from "./generated/enums";
import { MemoryInputSchema } from "./generated/cofio/v1/types_pb";
import type * as requests from "./generated/requests";
import type * as results from "./generated/results";
import type { Memory, Receipt, Saved } from "./generated/results";
import { keyOf } from "./methods";
import { Operations } from "./operations";

/** Saving, changing, erasing and browsing. */
export abstract class Memories extends Operations {
  /** Saves a memory. It is on disk when this resolves, and the next search finds it. */
  async add(text: string, options?: Fields & WriteOptions): Promise<Saved> {
    return (await this.channel.call("AddMemory", { text }, options)).saved;
  }

  /** Saves up to 1,000 memories, all or none. Resolves once they are searchable. */
  async addMany(
    items: Iterable<Fields & { text: string }>,
    options?: WriteOptions,
  ): Promise<Saved[]> {
    return (await this.channel.call("AddMemories", { memories: items }, options)).saved;
  }

  /** Replaces each field that is passed, whole, and no other. Null puts back the default. */
  async update(
    memory: MemoryRef,
    changes: Changes & Omit<requests.UpdateMemoryRequest, "id">,
  ): Promise<Memory> {
    const given: Record<string, unknown> = checked(changes);
    const passed = MemoryInputSchema.fields.filter((field) => given[keyOf(field)] !== undefined);
    const updateMask = { paths: passed.map((field) => field.name) };
    return this.#on("UpdateMemory", memory, { updateMask }, changes);
  }

  /** Puts a memory in every block. */
  pin(memory: MemoryRef, options?: WriteOptions): Promise<Memory> {
    return this.#on("UpdateMemory", memory, { pinned: true }, options);
  }

  unpin(memory: MemoryRef, options?: WriteOptions): Promise<Memory> {
    return this.#on("UpdateMemory", memory, { pinned: false }, options);
  }

  /** Marks a memory as checked. */
  verify(memory: MemoryRef, options?: WriteOptions): Promise<Memory> {
    return this.#on("UpdateMemory", memory, { verified: true }, options);
  }

  /** Puts a memory away: reads leave it out until it is restored. */
  archive(memory: MemoryRef, options?: WriteOptions): Promise<Memory> {
    return this.#on("SetMemoryStatus", memory, { status: "archived" }, options);
  }

  /** Declares a memory wrong. It is kept, and left out of reads. */
  invalidate(memory: MemoryRef, options?: WriteOptions): Promise<Memory> {
    return this.#on("SetMemoryStatus", memory, { status: "invalidated" }, options);
  }

  /** Makes an archived, invalidated or expired memory active again. */
  restore(memory: MemoryRef, options?: WriteOptions): Promise<Memory> {
    return this.#on("SetMemoryStatus", memory, { status: "active" }, options);
  }

  /** Moves a memory's confidence. */
  feedback(memory: MemoryRef, feedback: Feedback, options?: WriteOptions): Promise<Memory> {
    return this.#on("GiveFeedback", memory, { feedback }, options);
  }

  /** Supersedes what `keep` conflicts with. Keeping both of a pair says that both hold. */
  async resolveConflict(
    options: { keep: MemoryRef | readonly MemoryRef[] } & WriteOptions,
  ): Promise<results.Resolution> {
    const { keep = [], ...rest } = checked(options);
    return this.channel.call("ResolveConflict", { keepIds: oneOrMany(keep).map(idOf) }, rest);
  }

  /** Erases a memory, its history and what was derived from it, for good. */
  async forget(
    memory: MemoryRef,
    options?: Omit<requests.ForgetRequest, "id" | "sessionId" | "all">,
  ): Promise<Receipt> {
    return this.#forget({ id: idOf(memory) }, options);
  }

  /** Erases all that a conversation wrote. */
  forgetSession(sessionId: string, options?: WriteOptions): Promise<Receipt> {
    return this.#forget({ sessionId }, options);
  }

  /** Erases all that the user owns; only the client's project, if it has one. */
  forgetAll(options?: WriteOptions): Promise<Receipt> {
    return this.#forget({ all: true }, options);
  }

  /** The current version, in any status. */
  get(memory: MemoryRef, options?: Omit<requests.GetMemoryRequest, "id">): Promise<Memory> {
    return this.#on("GetMemory", memory, {}, options);
  }

  /** Every version, oldest first. */
  async history(memory: MemoryRef, options?: CallOptions): Promise<Memory[]> {
    return this.channel.gathered("ListVersions", "versions", { id: idOf(memory) }, options);
  }

  /** Iterates over memories, by default the last saved first. Messages and chunks need `kinds`. */
  list(options?: requests.ListMemoriesRequest & Filters): AsyncIterableIterator<Memory> {
    return this.channel.paged("ListMemories", "memories", {}, options);
  }

  /** The memories of the hot tier, last saved first. */
  hot(options?: CallOptions): Promise<Memory[]> {
    return this.channel.gathered("ListMemories", "memories", { tiers: ["hot"] }, options);
  }

  /** Iterates over all that the user or a namespace owns, with its history, oldest first. */
  export(options?: requests.ExportMemoriesRequest): AsyncIterableIterator<results.MemoryRecord> {
    return this.channel.paged("ExportMemories", "records", {}, options);
  }

  /** The user's conversations, the last begun first. */
  sessions(options?: CallOptions): Promise<results.Session[]> {
    return this.channel.gathered("ListSessions", "sessions", {}, options);
  }

  /** Counts memories of every status and tier, unless the filters name some. */
  stats(options?: Filters & CallOptions): Promise<results.Stats> {
    return this.channel.call("GetStats", {}, options);
  }

  async #on(
    name: "GetMemory" | "GiveFeedback" | "SetMemoryStatus" | "UpdateMemory",
    memory: MemoryRef,
    fixed: object,
    options?: CallOptions,
  ): Promise<Memory> {
    return (await this.channel.call(name, { id: idOf(memory), ...fixed }, options)).memory;
  }

  async #forget(target: object, options?: CallOptions): Promise<Receipt> {
    // With all three fixed, no option can widen what is erased.
    const fixed = { id: undefined, sessionId: undefined, all: undefined, ...target };
    return (await this.channel.call("Forget", fixed, options)).receipt;
  }
}
