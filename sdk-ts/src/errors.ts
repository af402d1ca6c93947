/** The base of all of Cofio's errors. The message names the field, the rule and the fix. */
export class CofioError extends Error {
  override name = "CofioError";

  constructor(
    message: string,
    /** A stable name for the cause, such as "LIMIT_EXCEEDED". */
    readonly reason = "UNKNOWN",
    /** The argument at fault, if one is. */
    readonly field?: string,
  ) {
    super(message);
  }
}

/** An argument breaks a rule or a limit. Nothing was stored. */
export class InvalidInput extends CofioError {
  override name = "InvalidInput";
}

/** This client can see no memory, name, path or operation like the one that was asked for. */
export class NotFound extends CofioError {
  override name = "NotFound";
}

/** The call disagrees with what is stored, as an update of a stale version does. */
export class Conflict extends CofioError {
  override name = "Conflict";
}

/** This client may not do that. */
export class PermissionDenied extends CofioError {
  override name = "PermissionDenied";
}

/** A disk or a queue is full. Nothing was stored, and a later try may work. */
export class Exhausted extends CofioError {
  override name = "Exhausted";
}

/** The daemon did not answer, or not in time. A write may have gone either way. */
export class Unavailable extends CofioError {
  override name = "Unavailable";
}

/** @internal */
export function refusal(field: string, rule: string): InvalidInput {
  return new InvalidInput(`${field}: ${rule}`, "INVALID_FIELD", field);
}

/** @internal */
export function wrongType(field: string, wanted: string, value: unknown): InvalidInput {
  return refusal(field, `must be ${wanted}, not ${sortOf(value)}`);
}

/** @internal */
export function sortOf(value: unknown): string {
  if (typeof value === "object" && value) return Object.prototype.toString.call(value).slice(8, -1);
  return typeof value === "number" || value === null ? String(value) : typeof value;
}
