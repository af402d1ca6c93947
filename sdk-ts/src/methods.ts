// The daemon's RPCs, and the naming rules that encoding and decoding share.

import type { DescEnumValue, DescField, DescMethod } from "@bufbuild/protobuf";
import { AdminService } from "./generated/cofio/v1/admin_pb";
import { GraphService } from "./generated/cofio/v1/graph_pb";
import { KvService } from "./generated/cofio/v1/kv_pb";
import { MemoryService } from "./generated/cofio/v1/memory_pb";
import { ParametricService } from "./generated/cofio/v1/parametric_pb";
import { RecallService } from "./generated/cofio/v1/recall_pb";
import { SourceService } from "./generated/cofio/v1/sources_pb";
import type { Responses } from "./generated/responses";

export type Rpc = keyof Responses;

export const METHODS = Object.fromEntries(
  [
    MemoryService,
    RecallService,
    KvService,
    ParametricService,
    GraphService,
    SourceService,
    AdminService,
  ]
    .flatMap((service) => service.methods)
    .map((method) => [method.name, method]),
) as Record<Rpc, DescMethod>;

/** They take as long as their work does, so the default timeout does not apply. */
export const LONG: ReadonlySet<string> = new Set<Rpc>([
  "AddMemories",
  "AddMessages",
  "CheckStore",
  "Compact",
  "ForgetSource",
  "IngestText",
  "ProbeModel",
  "Relink",
  "SyncFolders",
  "Undo",
  "UnwatchFolder",
  "WatchFolder",
]);

/** They last as long as their reader wants, so no timeout applies. */
export const ENDLESS: ReadonlySet<string> = new Set<Rpc>(["StreamEvents", "StreamRecall"]);

export function isJson(field: DescField): boolean {
  return field.name.endsWith("_json");
}

/** A field `x_json` holds `x` as JSON text. */
export function keyOf(field: DescField): string {
  return isJson(field) ? field.localName.slice(0, -"Json".length) : field.localName;
}

export function wordFor(value: DescEnumValue): string {
  return value.localName.toLowerCase();
}
