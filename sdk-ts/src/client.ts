import { Admin } from "./admin";
import {
  type Identity,
  idOf,
  type MemoryRef,
  type Message,
  oneOrMany,
  turnOf,
  type WriteOptions,
} from "./arguments";
import { checked, withDefaults } from "./channel";
import { Conversation } from "./conversation";
import { extended, type Learned } from "./derived";
import { Episodes, Procedures, Skills, Strategies } from "./experience";
import type * as requests from "./generated/requests";
import type { Memory } from "./generated/results";
import { Graph } from "./graph";
import { channelFor } from "./identity";
import { Concepts, Facts, Semantic } from "./knowledge";
import { Kv } from "./kv";
import { Parametric } from "./parametric";
import { Decisions, Goals } from "./plans";
import { type Bounds, Profile, Working } from "./slots";
import { Sources } from "./sources";
import { Schemas, Upkeep } from "./upkeep";

/** A text of the user's, a message, or a result that holds a stored message. */
type Said = Message | MemoryRef;

/** What `connect` gives. It keeps no process alive between calls, and outlives a restart. */
export class Client extends Upkeep {
  readonly admin: Admin = new Admin(this.channel);
  readonly profile: Profile = new Profile(this.channel);
  readonly facts: Facts = new Facts(this.channel);
  readonly concepts: Concepts = new Concepts(this.channel);
  readonly semantic: Semantic = new Semantic(this.channel);
  readonly episodes: Episodes = new Episodes(this.channel);
  readonly goals: Goals = new Goals(this.channel);
  readonly procedures: Procedures = new Procedures(this.channel);
  readonly skills: Skills = new Skills(this.channel);
  readonly strategies: Strategies = new Strategies(this.channel);
  readonly decisions: Decisions = new Decisions(this.channel);
  readonly graph: Graph = new Graph(this.channel);
  readonly sources: Sources = new Sources(this.channel);
  readonly schemas: Schemas = new Schemas(this.channel);
  readonly kv: Kv = new Kv(this.channel);
  readonly parametric: Parametric = new Parametric(this.channel);

  /** The same client for another user. It shares the connection, so it costs next to nothing. */
  forUser(userId: string, options?: Pick<Identity, "timezone">): Client {
    const { timezone, ...rest } = checked(options);
    return this.#view({ ...rest, userId, timezone: timezone ?? this.channel.identity.timezone });
  }

  /** The same client in another project, or with undefined in none. */
  forProject(project: string | undefined): Client {
    return this.#view({ project });
  }

  working(sessionId: string, options?: Bounds): Working {
    return new Working(this.channel, sessionId, checked(options));
  }

  conversation(sessionId: string, options?: requests.Window): Conversation {
    return new Conversation(this.channel, sessionId, checked(options));
  }

  /**
   * Clears a session's working slots, and gives the episode made of the lasting ones.
   * Past 8 KiB, or for several audiences, there are several episodes, and this is the first.
   */
  async endSession(sessionId: string, options?: WriteOptions): Promise<Memory | undefined> {
    return (await this.channel.call("EndSession", { sessionId }, options)).episodes[0];
  }

  /**
   * Fills and updates the kinds from what the user says, and gives what changed. The text is not
   * stored. With `apply: false` nothing is.
   */
  async learn(
    said: Said | Iterable<Said>,
    options?: Omit<requests.LearnRequest, "messageIds">,
  ): Promise<Learned> {
    const [messages, messageIds] = [[] as unknown[], [] as string[]];
    for (const item of oneOrMany(said)) {
      if (isStored(item)) messageIds.push(idOf(item));
      else messages.push(typeof item === "string" ? { role: "user", text: item } : item);
    }
    const { saved, paused } = await this.channel.call("Learn", { messages, messageIds }, options);
    return extended(saved, { messages: [], paused });
  }

  /** Stores a turn, and learns from the user's side of it. The session is "default" unless named. */
  async recordTurn(
    userText: string,
    assistantText?: string | null,
    options?: requests.RecordTurnRequest,
  ): Promise<Learned> {
    const fixed = { messages: turnOf(userText, assistantText) };
    const given = withDefaults({ sessionId: "default" }, options);
    const { saved, ...rest } = await this.channel.call("RecordTurn", fixed, given);
    return extended(saved, rest);
  }

  /** Closes the connection and its streams, also for the views that `forUser` gave. */
  close(): void {
    this.channel.transport.close();
  }

  #view(changes: Identity): Client {
    return new Client(channelFor(this.channel.transport, { ...this.channel.identity, ...changes }));
  }
}

function isStored(said: Said): said is Exclude<MemoryRef, string> {
  const given = Object(said) as object;
  return !("role" in given) && ["id", "memory", "memoryId"].some((name) => name in given);
}
