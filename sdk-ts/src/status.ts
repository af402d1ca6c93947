// Turns the errors of gRPC into Cofio's.

import { BinaryReader } from "@bufbuild/protobuf/wire";
import { Code, ConnectError } from "@connectrpc/connect";
import type { AnyEndpoint } from "./endpoint";
import * as errors from "./errors";

const ERRORS: Partial<Record<Code, typeof errors.CofioError>> = {
  [Code.InvalidArgument]: errors.InvalidInput,
  [Code.OutOfRange]: errors.InvalidInput,
  [Code.NotFound]: errors.NotFound,
  [Code.Aborted]: errors.Conflict,
  [Code.AlreadyExists]: errors.Conflict,
  [Code.FailedPrecondition]: errors.Conflict,
  [Code.PermissionDenied]: errors.PermissionDenied,
  [Code.Unauthenticated]: errors.PermissionDenied,
  [Code.ResourceExhausted]: errors.Exhausted,
  [Code.Unavailable]: errors.Unavailable,
};

export function errorFrom(cause: unknown, endpoint: AnyEndpoint): errors.CofioError {
  const failure = ConnectError.from(cause);
  const { code, rawMessage: message } = failure;
  const Typed = ERRORS[code] ?? errors.CofioError;
  const info = failure.details.find((one) => "type" in one && one.type === "google.rpc.ErrorInfo");
  if (info) {
    const { reason, field } = readErrorInfo(info.value as Uint8Array);
    if (!field) return new Typed(message, reason);
    // The daemon names the field as the protos do, at the start of its message.
    const named = field.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
    return new Typed(
      message.startsWith(field) ? named + message.slice(field.length) : message,
      reason,
      named,
    );
  }
  if (code === Code.DeadlineExceeded) {
    const late = "the daemon did not answer in time; see `cofio status`, or raise timeout";
    return new errors.Unavailable(late, "TIMEOUT");
  }
  // A broken connection has any of several codes, and what tells it is that no status was sent.
  if (!failure.metadata.has("grpc-status") || code === Code.Unavailable || code === Code.Canceled) {
    return Object.assign(endpoint.notRunning(cause), { cause });
  }
  const reason = Code[code].replace(/(?<=.)[A-Z]/g, "_$&").toUpperCase();
  const old = "the daemon is older than this SDK; upgrade it, then `cofio stop` and start it";
  return new Typed(code === Code.Unimplemented ? old : message, reason);
}

/** In google.rpc.ErrorInfo, field 1 is the reason, and field 3 a map of strings. */
function readErrorInfo(bytes: Uint8Array): { reason?: string; field?: string } {
  const text = (part?: Uint8Array) => part && Buffer.from(part).toString();
  const metadata = partsOf(bytes, 3);
  const entry = metadata.find((pair) => text(partsOf(pair, 1)[0]) === "field");
  return { reason: text(partsOf(bytes, 1)[0]), field: entry && text(partsOf(entry, 2)[0]) };
}

function partsOf(message: Uint8Array, wanted: number): Uint8Array[] {
  const [reader, parts] = [new BinaryReader(message), [] as Uint8Array[]];
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    if (number === wanted) parts.push(reader.bytes());
    else reader.skip(type);
  }
  return parts;
}
