// Goals and decisions.

import {
  type CallOptions,
  type CommonFields,
  idOf,
  type MemoryRef,
  type WriteOptions,
} from "./arguments";
import { checked } from "./channel";
import type * as requests from "./generated/requests";
import type { GoalNode, Memory, Saved } from "./generated/results";
import { Operations } from "./operations";

export class Goals extends Operations {
  /** It stands in every block until it is done or dropped. */
  async add(
    text: string,
    options?: Omit<requests.AddGoalRequest, "parentId"> & {
      parent?: MemoryRef | undefined;
    } & CommonFields,
  ): Promise<Saved> {
    const { parent, ...rest } = checked(options);
    const parentId = parent == null ? undefined : idOf(parent);
    return (await this.channel.call("AddGoal", { text, parentId }, rest)).saved;
  }

  /** Changes what is passed, and adds a step to its trail. */
  async update(goal: MemoryRef, changes: Omit<requests.UpdateGoalRequest, "id">): Promise<Memory> {
    return (await this.channel.call("UpdateGoal", { id: idOf(goal) }, changes)).memory;
  }

  async complete(
    goal: MemoryRef,
    options?: Pick<requests.UpdateGoalRequest, "note"> & WriteOptions,
  ): Promise<Memory> {
    return (await this.channel.call("UpdateGoal", { id: idOf(goal), state: "done" }, options))
      .memory;
  }

  /** The open ones unless `states` names others, by priority and then by due date. */
  list(options?: requests.ListGoalsRequest): Promise<Memory[]> {
    return this.channel.gathered("ListGoals", "goals", {}, options);
  }

  /** Each goal with its parts, as long as one of them is open. */
  tree(options?: CallOptions): Promise<GoalNode[]> {
    return this.channel.gathered("GetGoalTree", "roots", {}, options);
  }
}

/** Each takes a decision's title, or a result that holds it. */
export class Decisions extends Operations {
  /** A known title extends its chain, and only the last link is recalled. */
  async record(
    title: string,
    options?: Omit<requests.RecordDecisionRequest, "title" | "supersede"> & CommonFields,
  ): Promise<Saved> {
    return (await this.channel.call("RecordDecision", { title, supersede: false }, options)).saved;
  }

  /**
   * Like `record`, but it rejects with NotFound unless there is a decision to replace. The new one
   * keeps that one's owner, project, visibility and scopes.
   */
  async supersede(
    title: MemoryRef,
    options?: Omit<requests.RecordDecisionRequest, "title" | "supersede"> & CommonFields,
  ): Promise<Saved> {
    const fixed = { title: idOf(title), supersede: true };
    return (await this.channel.call("RecordDecision", fixed, options)).saved;
  }

  /** The last link of its chain. */
  async get(title: MemoryRef, options?: CallOptions): Promise<Memory> {
    return (await this.channel.call("GetDecision", { title: idOf(title) }, options)).memory;
  }

  /** Oldest first. */
  async chain(title: MemoryRef, options?: CallOptions): Promise<Memory[]> {
    return this.channel.gathered("ListDecisionChain", "decisions", { title: idOf(title) }, options);
  }

  async setOutcome(title: MemoryRef, outcome: string, options?: WriteOptions): Promise<Memory> {
    return (await this.channel.call("UpdateDecision", { title: idOf(title), outcome }, options))
      .memory;
  }

  /** Marks the last link as taken back. To choose again, record the title again. */
  async revert(
    title: MemoryRef,
    options?: Omit<requests.UpdateDecisionRequest, "title" | "revert">,
  ): Promise<Memory> {
    const fixed = { title: idOf(title), revert: true };
    return (await this.channel.call("UpdateDecision", fixed, options)).memory;
  }
}
