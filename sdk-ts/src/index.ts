// The client of the Cofio memory daemon. Start with `connect()`.

export type { Admin } from "./admin";
export type {
  CallOptions,
  Changes,
  CommonFields,
  Data,
  Fields,
  Filters,
  Identity,
  Kind,
  Link,
  MemoryRef,
  Message,
  Path,
  RecallOptions,
  SearchOptions,
  Time,
  WriteOptions,
} from "./arguments";
export { Client } from "./client";
export { connect, type ConnectOptions } from "./connect";
export type { Conversation } from "./conversation";
export type { Details, FoundConcepts, Hits, Learned } from "./derived";
export { disabled } from "./disabled";
export {
  CofioError,
  Conflict,
  Exhausted,
  InvalidInput,
  NotFound,
  PermissionDenied,
  Unavailable,
} from "./errors";
export type { Episodes, Procedures, Skills, Strategies } from "./experience";
export type { Input, Output } from "./files";
export type * from "./generated/enums";
export type * from "./generated/results";
export type { Graph } from "./graph";
export type { Concepts, Facts, Semantic } from "./knowledge";
export type { Kv, Prompt, SystemBlock, SystemMessage } from "./kv";
export type { Parametric } from "./parametric";
export type { Decisions, Goals } from "./plans";
export type { Focus } from "./recall";
export type { Bounds, Profile, Working } from "./slots";
export type { Sources } from "./sources";
export type { Stream } from "./stream";
export type { Progress } from "./transfer";
export type { Schemas } from "./upkeep";
export const version = "0.1.0";
