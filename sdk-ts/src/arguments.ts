// What calls take. generated/requests.ts has each call's own options.

import { wrongType } from "./errors";
import type { LinkType, Role } from "./generated/enums";
import type {
  Filter,
  MemoryInput,
  MessageInput,
  RecallRequest,
  SearchRequest,
} from "./generated/requests";

export type Kind =
  | "rule"
  | "profile"
  | "goal"
  | "working"
  | "summary"
  | "fact"
  | "episode"
  | "message"
  | "preference"
  | "semantic"
  | "decision"
  | "procedure"
  | "skill"
  | "strategy"
  | "lesson"
  | "pattern"
  | "insight"
  | "rejection"
  | "correction"
  | "drift"
  | "reflection"
  | "handoff"
  | "seed"
  | "entity"
  | "relation"
  | "schema";

/** A string is ISO 8601, or words such as "yesterday". */
export type Time = Date | string;
/** A path, or a `file:` URL. */
export type Path = string | URL;
/** Plain JSON under your own keys, which are kept as they are. */
export type Data = Record<string, unknown>;
/** An id, or a result that has one. */
export type MemoryRef = string | { id: string } | { memory: { id: string } } | { memoryId: string };

type KeysOf<Union> = Union extends unknown ? keyof Union : never;
/** One member of a union, on which the other members' fields read as undefined. */
export type OneOf<Union, All = Union> = Union extends unknown
  ? Union & Partial<Record<Exclude<KeysOf<All>, keyof Union>, undefined>>
  : never;

export interface CallOptions {
  /** Ends the call, which then rejects with the signal's reason. A write may go either way. */
  signal?: AbortSignal | undefined;
}

export interface WriteOptions extends CallOptions {
  /** A call that is repeated with the same one within a day changes nothing. */
  requestId?: string | undefined;
}

/** Who a client is, and so what it sees. */
export interface Identity {
  /** Left out: the user "default". Given as undefined it is refused, as a lookup that failed. */
  userId?: string;
  /** Write to this project, and read it plus what has none. Left out: read all. */
  project?: string | undefined;
  agent?: string | undefined;
  feature?: string | undefined;
  product?: string | undefined;
  organization?: string | undefined;
  /** Read beside the user's own memories. Left out: "shared". */
  namespaces?: readonly string[] | undefined;
  /** An IANA name, or an offset such as "UTC+09:00". Left out: the machine's. */
  timezone?: string | undefined;
  /** See the user's memories whatever their visibility. */
  seeAll?: boolean | undefined;
}

export interface Message extends MessageInput {
  role: Role;
  text: string;
}

/** From the memory that is being saved: "this <type> target". */
export interface Link {
  target: MemoryRef;
  /** Left out: "associates". */
  type?: LinkType | undefined;
}

/** The fields that a writer sets on a memory. */
export interface Fields extends Omit<MemoryInput, "text"> {
  /** At most 64. They cannot be updated: see `graph.link`. */
  links?: readonly Link[] | undefined;
}

/** Those of them that every kind's own operations take. */
export type CommonFields = Omit<Fields, "kind" | "key">;
/** Null puts back a field's default. Undefined leaves it as it is. */
export type Changes = { [Name in keyof MemoryInput]?: MemoryInput[Name] | null };
export type Filters = Filter;
export type RecallOptions = Omit<RecallRequest, "query"> & Omit<Filter, "sessionId" | "runId">;
/** What `search` takes. */
export type SearchOptions = Omit<SearchRequest, "query"> & Filters;

/** @internal */
export function idOf(memory: MemoryRef): string {
  if (typeof memory === "string") return memory;
  const given = Object(memory) as { id?: unknown; memory?: { id?: unknown }; memoryId?: unknown };
  const id = given.id ?? given.memory?.id ?? given.memoryId;
  if (typeof id !== "string") throw wrongType("id", "an id or a result that has one", memory);
  return id;
}

/** @internal */
export function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.iterator in value;
}

/** @internal */
export function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}

/** @internal */
export function oneOrMany<Item>(items: Item | Iterable<Item>): Item[] {
  return isIterable(items) ? [...items] : [items];
}

/** @internal */
export function turnOf(userText: string, assistantText?: string | null): Message[] {
  const asked: Message = { role: "user", text: userText };
  // A reply that was only a tool call has no text.
  const blank = typeof assistantText === "string" && !assistantText.trim();
  return assistantText == null || blank
    ? [asked]
    : [asked, { role: "assistant", text: assistantText }];
}
