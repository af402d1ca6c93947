// Facts, concepts and semantic knowledge.

import {
  type CallOptions,
  type CommonFields,
  type Fields,
  idOf,
  type MemoryRef,
  type SearchOptions,
  type WriteOptions,
} from "./arguments";
import { checked, withDefaults } from "./channel";
import { extended, type FoundConcepts, type Hits, hitsOf } from "./derived";
import type * as requests from "./generated/requests";
import type { Concept, Ingested, Memory, Receipt, Saved } from "./generated/results";
import { Operations } from "./operations";

export class Facts extends Operations {
  async add(
    text: string,
    options?: { preference?: boolean | undefined } & Omit<Fields, "kind"> & WriteOptions,
  ): Promise<Saved> {
    const { preference, ...rest } = checked(options);
    const kind = preference ? "preference" : "fact";
    return (await this.channel.call("AddMemory", { text, kind }, rest)).saved;
  }

  /** Marks a memory of any kind as checked. */
  async verify(memory: MemoryRef, options?: WriteOptions): Promise<Memory> {
    const fixed = { id: idOf(memory), verified: true };
    return (await this.channel.call("UpdateMemory", fixed, options)).memory;
  }

  /** Among facts and preferences. */
  async search(query: string, options?: SearchOptions): Promise<Hits> {
    const given = withDefaults({ kinds: ["fact", "preference"] }, options);
    return hitsOf(await this.channel.call("Search", { query }, given));
  }
}

/** Values that a program reads by keyword. */
export class Concepts extends Operations {
  /** Sets its one value, or with an array all of its values. */
  async save(
    keyword: string,
    value: unknown,
    options?: Omit<requests.SaveConceptRequest, "keyword" | "value"> & CommonFields,
  ): Promise<Saved> {
    const fixed = Array.isArray(value) ? { keyword, values: value } : { keyword, value };
    return (await this.channel.call("SaveConcept", fixed, options)).saved;
  }

  /** Those that have a value, by keyword. Of several subjects, the lowest priority wins. */
  async load(
    keywords: string | readonly string[],
    options?: CallOptions,
  ): Promise<Partial<Record<string, Concept>>> {
    const { concepts } = await this.channel.call("LoadConcepts", { keywords }, options);
    return Object.fromEntries(concepts.map((concept) => [concept.keyword, concept]));
  }

  list(options?: requests.ListConceptsRequest): Promise<Concept[]> {
    return this.channel.gathered("ListConcepts", "concepts", {}, options);
  }

  /** By what they mean. */
  async find(
    description: string,
    options?: Omit<requests.FindConceptsRequest, "query">,
  ): Promise<FoundConcepts> {
    const found = await this.channel.call("FindConcepts", { query: description }, options);
    return extended(found.concepts, { degraded: found.degraded });
  }

  /** Registers a concept that has no value yet, so that learning looks for it. */
  async define(
    keyword: string,
    description: string,
    options?: Omit<requests.DefineConceptRequest, "keyword" | "description">,
  ): Promise<void> {
    await this.channel.call("DefineConcept", { keyword, description }, options);
  }

  async defineSubject(
    name: string,
    description: string,
    priority: number,
    options?: WriteOptions,
  ): Promise<void> {
    await this.channel.call("DefineSubject", { name, description, priority }, options);
  }
}

/** Background knowledge. A client that names no user writes it to the namespace `shared`. */
export class Semantic extends Operations {
  async add(text: string, options?: requests.AddKnowledgeRequest & CommonFields): Promise<Saved> {
    return (await this.channel.call("AddKnowledge", { text }, options)).saved;
  }

  /** Stores a document in chunks, in place of those that its source had. */
  ingest(
    text: string,
    options?: Omit<requests.IngestTextRequest, "text"> & CommonFields,
  ): Promise<Ingested> {
    return this.channel.call("IngestText", { text }, options);
  }

  async search(
    query: string,
    options?: { topic?: string | undefined } & SearchOptions,
  ): Promise<Hits> {
    const { topic, ...rest } = checked(options);
    if (topic != null) rest.metadata = { ...rest.metadata, topic };
    const given = withDefaults({ kinds: ["semantic", "seed"] }, rest);
    return hitsOf(await this.channel.call("Search", { query }, given));
  }

  async forgetSource(
    source: string,
    options?: Omit<requests.ForgetSourceRequest, "source">,
  ): Promise<Receipt> {
    return (await this.channel.call("ForgetSource", { source }, options)).receipt;
  }
}
