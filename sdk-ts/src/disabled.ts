// A client that keeps nothing.

import { Readable } from "node:stream";
import { create, type DescMethod, type Message } from "@bufbuild/protobuf";
import { timestampNow } from "@bufbuild/protobuf/wkt";
import type { Data } from "./arguments";
import { Client } from "./client";
import { decode } from "./decoding";
import { NotFound, Unavailable } from "./errors";
import type { MessageInput } from "./generated/cofio/v1/conversations_pb";
import { Role } from "./generated/cofio/v1/details_pb";
import { Provider } from "./generated/cofio/v1/kv_pb";
import type { MemoryInput } from "./generated/cofio/v1/types_pb";
import { channelFor } from "./identity";
import { ENDLESS } from "./methods";
import type { Transport } from "./transport";

interface Request extends Message {
  memory?: MemoryInput;
  memories?: MemoryInput[];
  messages?: MessageInput[];
  system?: string;
  baseSystem?: string;
  provider?: Provider;
}

/** A client for apps with memory switched off: writes are discarded, and reads find nothing. */
export function disabled(): Client {
  return new Client(channelFor(NOWHERE, {}));
}

const NOWHERE: Transport = {
  remote: false,
  send: (method, request, signal) => Promise.resolve().then(() => reply(method, request, signal)),
  async open(method, request, { signal }) {
    const only = await this.send(method, request, signal);
    return Readable.from(ENDLESS.has(method.name) ? [] : [only]);
  },
  close: () => undefined,
};

function reply(method: DescMethod, request: Request, signal?: AbortSignal): Data {
  signal?.throwIfAborted();
  if (["GetMemory", "GetDecision", "RenderSkill"].includes(method.name)) {
    throw new NotFound("memory is disabled, so nothing is stored", "MEMORY_NOT_FOUND", "id");
  }
  if (["GetStatus", "GetSettings"].includes(method.name)) {
    throw new Unavailable("memory is disabled, so there is no daemon to ask", "NO_DAEMON");
  }
  const response = decode(method.output, create(method.output, answer(method, request)));
  for (const saved of [response.saved ?? []].flat()) Object.assign(saved, { outcome: "discarded" });
  return response;
}

/** A write is answered with a memory that was not stored, and a read with nothing. */
function answer(
  { name, output }: DescMethod,
  { memory, memories = [], messages = [], system, baseSystem, provider }: Request,
): Data {
  if (name === "AddMemories") return { saved: memories.map((one) => ({ memory: unsaved(one) })) };
  if (name === "AddMessages") return { memories: messages.map(unsaid) };
  // The app's own system prompt is no memory, and must still reach its model.
  if (system) return { messages: [{ role: Role.SYSTEM, content: system }] };
  if (baseSystem) {
    const part =
      provider === Provider.ANTHROPIC
        ? { type: "text", text: baseSystem }
        : { role: "system", content: baseSystem };
    return { partsJson: JSON.stringify([part]), prefix: {}, block: {} };
  }
  const parts: Data = { saved: { memory: unsaved(memory) }, memory: unsaved(memory) };
  const always = output.fields.filter(
    (field) => field.fieldKind === "message" && !["entity", "handoff"].includes(field.name),
  );
  return Object.fromEntries(always.map(({ localName }) => [localName, parts[localName] ?? {}]));
}

function unsaved({ text, kind = "fact" }: { text?: string; kind?: string } = {}): Data {
  const now = timestampNow();
  return { text, kind, occurredAt: now, createdAt: now, updatedAt: now };
}

function unsaid({ role, text, speaker }: MessageInput): Data {
  const value = { role: role === Role.UNSPECIFIED ? Role.USER : role, speaker };
  return { ...unsaved({ text, kind: "message" }), details: { case: "message", value } };
}
