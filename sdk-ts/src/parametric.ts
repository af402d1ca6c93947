// Memory that is trained into a model: datasets, tuned models, and what each has learned.

import { type CallOptions, idOf, type MemoryRef, oneOrMany, type WriteOptions } from "./arguments";
import { checked, grown, lastOf } from "./channel";
import { wrongType } from "./errors";
import { type Output, writing } from "./files";
import type * as requests from "./generated/requests";
import type { Dataset, Marks, Memory, Probe, ProbeAnswer, TunedModel } from "./generated/results";
import { Operations } from "./operations";
import type { Progress } from "./transfer";

export class Parametric extends Operations {
  /** Current memories that are often recalled and have long been unchanged. */
  candidates(options?: requests.ListCandidatesRequest): Promise<Memory[]> {
    return this.channel.gathered("ListCandidates", "memories", {}, options);
  }

  /** Writes the candidates as questions and answers, in JSON Lines. */
  async exportDataset(
    path: Output,
    options?: requests.ExportDatasetRequest & Progress<Dataset>,
  ): Promise<Dataset> {
    const { onProgress, ...rest } = checked(options);
    return writing(path, "path", (write) =>
      lastOf(
        this.channel.open("ExportDataset", {}, rest),
        ({ data, dataset }, soFar?: Dataset) => write(data).then(() => grown(soFar, dataset)),
        onProgress,
      ),
    );
  }

  async registerModel(
    name: string,
    options?: Omit<requests.RegisterModelRequest, "name">,
  ): Promise<TunedModel> {
    return (await this.channel.call("RegisterModel", { name }, options)).model;
  }

  models(options?: CallOptions): Promise<TunedModel[]> {
    return this.channel.gathered("ListModels", "models", {}, options);
  }

  /** Removes a model with its marks. */
  async removeModel(model: string, options?: WriteOptions): Promise<void> {
    await this.channel.call("RemoveModel", { model }, options);
  }

  /** Marks memories as known by a model: a result's own version, or an id's current one. */
  async markConsolidated(
    memories: MemoryRef | Iterable<MemoryRef>,
    options: { model: string } & WriteOptions,
  ): Promise<Marks> {
    const taught = oneOrMany(memories).map((one) => ({
      memoryId: idOf(one),
      version: versionOf(one),
    }));
    return this.channel.call("MarkConsolidated", { memories: taught }, options);
  }

  /** The memories that a model is marked as knowing. */
  known(model: string, options?: CallOptions): Promise<Memory[]> {
    return this.channel.gathered("ListKnown", "memories", { model }, options);
  }

  /**
   * Asks about each marked memory in held-back phrasings, and unmarks what the model fails.
   * Without `ask`, the questions go to the model of this name at the configured endpoint.
   */
  async probe(
    model: string,
    ask?: (question: string) => string | Promise<string>,
    options?: WriteOptions,
  ): Promise<Probe> {
    const [answers, { signal }] = [[] as ProbeAnswer[], checked(options)];
    if (ask) {
      if (typeof ask !== "function") throw wrongType("ask", "a function", ask);
      for (const asked of await this.channel.gathered(
        "ListProbeQuestions",
        "questions",
        { model },
        { signal },
      )) {
        signal?.throwIfAborted();
        const reply = await ask(asked.question);
        // The daemon would refuse it too, but only after every question had been asked.
        if (typeof reply !== "string") throw wrongType("reply", "a string", reply);
        answers.push({ ...asked, reply });
      }
    }
    return this.channel.call("ProbeModel", { model, answers, askEndpoint: !ask }, options);
  }
}

function versionOf(memory: MemoryRef): unknown {
  const given = Object(memory) as { version?: number; memory?: { version?: number } };
  return (given.memory ?? given).version;
}
