// Writes the types that users see, with the protos' comments. They describe the plain values that
// src/encoding.ts takes and src/decoding.ts gives, which protoc-gen-es's own types do not.

import { ScalarType } from "@bufbuild/protobuf";
import { createEcmaScriptPlugin, getComments, runNodeJs } from "@bufbuild/protoplugin";

/** Responses that are results in their own right, under the names that both SDKs give them. */
const RESULTS = {
  CheckStoreResponse: "StoreCheck",
  CompactResponse: "Compaction",
  CreateTokenResponse: "NewToken",
  DescribeEntityResponse: "About",
  ExplainLinkResponse: "Explanation",
  FindProjectResponse: "Project",
  GetKvStatsResponse: "KvStats",
  GetSettingsResponse: "Settings",
  GetStatsResponse: "Stats",
  GetStatusResponse: "DaemonStatus",
  IngestTextResponse: "Ingested",
  MarkConsolidatedResponse: "Marks",
  ProbeModelResponse: "Probe",
  RecallResponse: "Block",
  RelinkResponse: "Relinked",
  ResolveConflictResponse: "Resolution",
  StreamRecallResponse: "Answer",
  UndoResponse: "Undone",
};
/** The results that src/derived.ts adds members to. */
const DERIVED = ["Block", "Concept", "ImportProblem", "Prefix", "Source"];
const TIMES = /^(occurred_at|expires_at|review_at|since|until|as_of|at|due)$/;
/** The SDK fills these in, or spreads their fields among a call's options. */
const NOT_OPTIONS = /^(caller|page_size|page_token|memory|filter|recall|update_mask|window)$/;
const INPUTS = ["MemoryInput", "MessageInput", "Filter", "Window"];

const isJson = (field) => field.name.endsWith("_json");
const nameOf = (message) => RESULTS[message.name] ?? message.name;
const keyOf = (field) => field.localName.replace(/Json$/, "");
const isOwn = (message) => message?.typeName.startsWith("cofio.");
const isResult = (message) => !nameOf(message).endsWith("Response");

function comment(file, described, indent = "") {
  const text = getComments(described).leading?.trim().replaceAll("*/", "*\\/") ?? "";
  if (!text || /^The (request|response) of \w+\.$/.test(text)) return;
  const camel = text.replace(/(?<![\w"])[a-z]+(_[a-z]+)+(?![\w"])/g, (name) =>
    name.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
  );
  file.print(`${indent}/** ${camel.replaceAll("\n", `\n${indent} *`)} */`);
}

function itemType(field, { input, results }) {
  if (isJson(field))
    return /^(metadata|slots|inputs)_json$/.test(field.name) ? "a.Data" : "unknown";
  if (field.enum) return `e.${field.enum.name}`;
  if (field.message) return isOwn(field.message) ? results + nameOf(field.message) : "Date";
  if (/^kinds?$/.test(field.name)) return "a.Kind";
  if (input && TIMES.test(field.name)) return "a.Time";
  if (input && /^(path|files)$/.test(field.name)) return "a.Path";
  const scalars = { [ScalarType.STRING]: "string", [ScalarType.BOOL]: "boolean" };
  return field.scalar === ScalarType.BYTES ? "Uint8Array" : (scalars[field.scalar] ?? "number");
}

function printInput(file, message, heritage) {
  file.print();
  comment(file, message);
  file.print(`export interface ${message.name}${heritage} {`);
  for (const field of message.fields) {
    if (NOT_OPTIONS.test(field.name) || field.message) continue;
    const type = itemType(field, { input: true });
    comment(file, field, "  ");
    const whole = field.fieldKind === "list" ? `readonly ${type}[]` : type;
    file.print(`  ${keyOf(field)}?: ${whole}${type === "unknown" ? "" : " | undefined"};`);
  }
  file.print("}");
}

function printOutput(file, message, results) {
  const name = nameOf(message);
  file.print();
  comment(file, message);
  file.print(`export interface ${name}${DERIVED.includes(name) ? ` extends d.${name}` : ""} {`);
  for (const member of message.members) {
    comment(file, member, "  ");
    file.print(`  readonly ${outputMember(member, results)};`);
  }
  file.print("}");
}

function outputMember(member, results) {
  if (member.kind === "oneof") {
    const arms = member.fields.map((arm) => arm.message.name).join(" | ");
    return `${member.localName}?: a.OneOf<${arms}>`;
  }
  const [key, type] = [keyOf(member), itemType(member, { results })];
  if (member.fieldKind === "list") return `${key}: ${type}[]`;
  if (member.fieldKind === "map") return `${key}: { readonly [key: string]: ${type} }`;
  if (type === "a.Data" || member.name === "values_json") return `${key}: a.Data`;
  return `${key}${member.proto.proto3Optional ? "?" : ""}: ${type}`;
}

function printEnum(file, described) {
  const names = described.values.slice(1).map((value) => value.localName.toLowerCase());
  // Only `disabled()` gives this one.
  if (described.name === "Outcome") names.push("discarded");
  file.print();
  comment(file, described);
  file.print(`export type ${described.name} =${names.map((n) => `\n  | "${n}"`).join("")};`);
}

/** These messages, and all that their fields lead to. */
function reachable(messages) {
  const found = new Set(messages);
  for (const message of found) {
    for (const field of message.fields) if (isOwn(field.message)) found.add(field.message);
  }
  return [...found];
}

function generateTs(schema) {
  const open = (name, imports = {}) => {
    const file = schema.generateFile(name);
    file.print("// @generated by scripts/protoc-gen-types.mjs. Run `make proto` to change it.");
    for (const [alias, path] of Object.entries(imports)) {
      file.print(`import type * as ${alias} from "${path}";`);
    }
    return file;
  };
  const shared = { a: "../arguments", e: "./enums" };
  const rpcs = schema.files.flatMap((file) => file.services).flatMap((service) => service.methods);
  const outputs = reachable(rpcs.map((rpc) => rpc.output));

  const enums = open("enums.ts");
  for (const described of schema.files.flatMap((file) => file.enums)) printEnum(enums, described);

  const requests = open("requests.ts", shared);
  for (const message of schema.files.flatMap((file) => file.messages)) {
    if (INPUTS.includes(message.name)) printInput(requests, message, "");
  }
  for (const rpc of rpcs) printInput(requests, rpc.input, " extends a.CallOptions");

  const results = open("results.ts", { ...shared, d: "../derived" });
  for (const message of outputs.filter(isResult)) printOutput(results, message, "");

  const responses = open("responses.ts", { a: shared.a, r: "./results" });
  responses.print("\nexport interface Responses {");
  for (const { name, output } of rpcs) {
    responses.print(`  ${name}: ${isResult(output) ? "r." : ""}${nameOf(output)};`);
  }
  responses.print("}");
  for (const message of outputs) if (!isResult(message)) printOutput(responses, message, "r.");
}

runNodeJs(createEcmaScriptPlugin({ name: "protoc-gen-types", version: "v1", generateTs }));
