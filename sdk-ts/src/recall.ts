import type { Message } from "@bufbuild/protobuf";
import {
  type Filters,
  isAsyncIterable,
  isIterable,
  type Path,
  type RecallOptions,
  type SearchOptions,
} from "./arguments";
import { checked } from "./channel";
import { type Hits, hitsOf } from "./derived";
import { encode } from "./encoding";
import { sortOf, wrongType } from "./errors";
import { located } from "./files";
import type * as requests from "./generated/requests";
import type { Answer, Block, Event, RecallEntry } from "./generated/results";
import { Memories } from "./memories";
import { METHODS } from "./methods";
import { type Stream, streamOf } from "./stream";

/** What a person is looking at. */
export interface Focus {
  text: string;
  /** The file that the text is in. Its own chunks are left out. */
  path?: Path | undefined;
}

type Focuses = Iterable<Focus | string> | AsyncIterable<Focus | string>;

/** Searching, the block for a prompt, and the streams. */
export abstract class Recall extends Memories {
  /** The best matches, or none if nothing is relevant. `minRelevance: 0` keeps all. */
  async search(query: string, options?: SearchOptions): Promise<Hits> {
    return hitsOf(await this.channel.call("Search", { query }, options));
  }

  /** The block for a prompt. With no query, the brief for a new session. */
  recall(query?: string, options?: RecallOptions): Promise<Block> {
    return this.channel.call("Recall", { query }, options);
  }

  /** What each recall of the last 30 days returned, oldest first. */
  recalls(options?: requests.ListRecallsRequest): Promise<RecallEntry[]> {
    return this.channel.gathered("ListRecalls", "recalls", {}, options);
  }

  /**
   * The strong matches for the newest focus, whenever a focus or a write changes them. It ends
   * when `focuses` does.
   */
  stream(focuses: Focuses, options?: requests.StreamRecallRequest & Filters): Stream<Answer> {
    return streamOf(async (signal) => {
      if (!isIterable(focuses) && !isAsyncIterable(focuses)) {
        throw wrongType("focuses", "an iterable of them", focuses);
      }
      const failures: unknown[] = [];
      const [given, more] = [{ ...options, signal }, requestsFor(focuses, signal, failures)];
      const answers = await this.channel.open("StreamRecall", {}, given, more);
      return (async function* () {
        yield* answers;
        if (failures.length) throw failures[0];
      })();
    }, checked(options).signal);
  }

  /** What happens from now on, or after a revision. With `follow: false`, only up to now. */
  events(options?: requests.StreamEventsRequest): Stream<Event> {
    return streamOf(async (signal) => {
      const replies = await this.channel.open("StreamEvents", {}, { ...options, signal });
      return (async function* () {
        for await (const { event } of replies) yield event;
      })();
    }, checked(options).signal);
  }
}

/** A failure ends the requests, so that the stream can answer those before it and then throw it. */
async function* requestsFor(
  focuses: Focuses,
  ended: AbortSignal,
  failures: unknown[],
): AsyncGenerator<Message> {
  const source = isAsyncIterable(focuses)
    ? focuses[Symbol.asyncIterator]()
    : focuses[Symbol.iterator]();
  // A loop would tell the source only after its next focus, which may never come.
  const release = async () => source.return?.();
  ended.addEventListener("abort", () => void release().catch(() => undefined));
  try {
    for (let next = await source.next(); !next.done && !ended.aborted; next = await source.next()) {
      yield encode(METHODS.StreamRecall.input, { focus: focusOf(next.value) });
    }
  } catch (error) {
    failures.push(error);
  }
}

function focusOf(given: unknown): object {
  if (sortOf(given) !== "Object") return { text: given };
  return { ...(given as Focus), path: located((given as Focus).path) };
}
