// Entities, their relations over time, and links between memories.

import {
  type CallOptions,
  type CommonFields,
  idOf,
  type MemoryRef,
  type WriteOptions,
} from "./arguments";
import type * as requests from "./generated/requests";
import type * as results from "./generated/results";
import type { Memory, MemoryLink, Saved } from "./generated/results";
import { Operations } from "./operations";

type Ends = "sourceId" | "targetId";

function ends(source: MemoryRef, target: MemoryRef): Record<Ends, string> {
  return { sourceId: idOf(source), targetId: idOf(target) };
}

/** An entity is named by its name or an alias, in any letter case. `at` asks of another time. */
export class Graph extends Operations {
  /** Saves a relation. Under a single-valued predicate, it ends the one before. */
  async add(
    subject: string,
    predicate: string,
    object: string,
    options?: CommonFields & WriteOptions,
  ): Promise<Saved> {
    return (await this.channel.call("AddRelation", { subject, predicate, object }, options)).saved;
  }

  async addEntity(
    name: string,
    options?: Omit<requests.AddEntityRequest, "name"> & CommonFields,
  ): Promise<Saved> {
    return (await this.channel.call("AddEntity", { name }, options)).saved;
  }

  entities(options?: requests.ListEntitiesRequest): Promise<Memory[]> {
    return this.channel.gathered("ListEntities", "entities", {}, options);
  }

  /** An entity, its relations, and the newest memories that name it. */
  about(
    name: string,
    options?: Omit<requests.DescribeEntityRequest, "name">,
  ): Promise<results.About> {
    return this.channel.call("DescribeEntity", { name }, options);
  }

  neighbors(
    name: string,
    options?: Omit<requests.ListNeighborsRequest, "name">,
  ): Promise<results.Neighbor[]> {
    return this.channel.gathered("ListNeighbors", "neighbors", { name }, options);
  }

  /** The fewest relations that lead from one to the other, or none. */
  async path(
    start: string,
    end: string,
    options?: Omit<requests.FindPathRequest, "start" | "end">,
  ): Promise<Memory[]> {
    return (await this.channel.call("FindPath", { start, end }, options)).relations;
  }

  relations(options?: requests.ListRelationsRequest): Promise<Memory[]> {
    return this.channel.gathered("ListRelations", "relations", {}, options);
  }

  /** Adds a type of entity. An entity whose name has one of the terms is of that type. */
  async registerVocabulary(
    type: string,
    options?: Omit<requests.RegisterVocabularyRequest, "type">,
  ): Promise<void> {
    await this.channel.call("RegisterVocabulary", { type }, options);
  }

  /** It is single-valued unless told otherwise. */
  async registerPredicate(
    predicate: string,
    options?: Omit<requests.RegisterPredicateRequest, "predicate">,
  ): Promise<void> {
    await this.channel.call("RegisterPredicate", { predicate }, options);
  }

  /** Reads as "source <type> target". */
  async link(
    source: MemoryRef,
    target: MemoryRef,
    options?: Omit<requests.AddLinkRequest, Ends>,
  ): Promise<MemoryLink> {
    return (await this.channel.call("AddLink", ends(source, target), options)).link;
  }

  /** Gives how many links there were. */
  async unlink(
    source: MemoryRef,
    target: MemoryRef,
    options?: Omit<requests.RemoveLinksRequest, Ends>,
  ): Promise<number> {
    return (await this.channel.call("RemoveLinks", ends(source, target), options)).removed;
  }

  /** From it and to it. */
  async links(memory: MemoryRef, options?: CallOptions): Promise<MemoryLink[]> {
    return this.channel.gathered("ListLinks", "links", { id: idOf(memory) }, options);
  }

  /** The memories that links lead to, the nearest first. */
  async related(
    memory: MemoryRef,
    options?: Omit<requests.ListRelatedRequest, "id">,
  ): Promise<results.Related[]> {
    return this.channel.gathered("ListRelated", "related", { id: idOf(memory) }, options);
  }

  /** What two memories have in common, linked or not. */
  async explain(
    source: MemoryRef,
    target: MemoryRef,
    options?: CallOptions,
  ): Promise<results.Explanation> {
    return this.channel.call("ExplainLink", ends(source, target), options);
  }

  /** Looks for automatic links for each memory that has none. */
  relink(options?: CallOptions): Promise<results.Relinked> {
    return this.channel.call("Relink", {}, options);
  }
}
