// What some results have beyond the protos' fields. None of it is enumerable, so a result still
// compares and serializes as plain data.

import type * as results from "./generated/results";

export interface Block {
  /** In the order shown. */
  readonly memories: results.Memory[];
  /** How many memories stand under each heading. */
  counts(): Record<string, number>;
  toString(): string;
}

export interface Concept {
  /** Its value as a list, whether it takes one or many. */
  readonly values: unknown[];
}

export interface ImportProblem {
  toString(): string;
}

export interface Prefix {
  toString(): string;
}

export interface Source {
  /** As in "notes/house.md:3-5". */
  toString(): string;
}

/** Best first. */
export interface Hits extends Array<results.Hit> {
  /** Some memories were matched by words alone. */
  readonly degraded: boolean;
}

/** Best first. */
export interface FoundConcepts extends Array<results.Concept> {
  /** Some concepts were matched by words alone. */
  readonly degraded: boolean;
}

/** What learning changed. */
export interface Learned extends Array<results.Saved> {
  /** Those that `recordTurn` stored. */
  readonly messages: results.Memory[];
  /** The daemon is paused, so nothing was learned. */
  readonly paused: boolean;
}

/** @internal By the names of the protos' messages. */
export const DERIVED: Partial<Record<string, (result: never) => object>> = {
  RecallResponse: ({ text, sections }: results.Block): Block => ({
    memories: sections.flatMap((section) => section.memories),
    counts: () => Object.fromEntries(sections.map((one) => [one.title, one.memories.length])),
    toString: () => text,
  }),
  Concept: ({ many, value }: results.Concept): Concept => ({
    values: many ? (value as unknown[]) : [value],
  }),
  ImportProblem: ({ file, line, item, message }: results.ImportProblem): ImportProblem => ({
    toString: () =>
      `${[file, `line ${line}`, item && `item ${item}`].filter(Boolean).join(", ")}: ${message}`,
  }),
  Prefix: ({ text }: results.Prefix): Prefix => ({ toString: () => text }),
  Source: ({ name, path = name, firstLine, lastLine = 0, page }: results.Source): Source => ({
    toString() {
      if (firstLine !== undefined) return `${path}:${firstLine}-${lastLine}`;
      return page === undefined ? path : `${path}, page ${page}`;
    },
  }),
};

/** @internal */
export function extended<Plain, More extends object>(plain: Plain, more: More): Plain & More {
  for (const [name, value] of Object.entries<unknown>(more as Record<string, unknown>)) {
    Object.defineProperty(plain, name, { value });
  }
  return plain as Plain & More;
}

/** @internal */
export function hitsOf({ hits, degraded }: { hits: results.Hit[]; degraded: boolean }): Hits {
  return extended(hits, { degraded });
}

/** A kind's own fields. */
export type Details = NonNullable<results.Memory["details"]>;
