import { type Message, turnOf, type WriteOptions } from "./arguments";
import type { Channel } from "./channel";
import type { GetConversationRequest, Window } from "./generated/requests";
import type { ChatMessage, Memory } from "./generated/results";
import { Operations } from "./operations";

/** It stores messages, and does not learn from them: `recordTurn` does both. */
export class Conversation extends Operations {
  readonly sessionId: string;
  readonly #fixed: { sessionId: string; window: Window };

  /** @internal */
  constructor(channel: Channel, sessionId: string, window: Window) {
    super(channel);
    this.sessionId = sessionId;
    this.#fixed = { sessionId, window };
  }

  /** Stores up to 1,000 messages, all or none. Gives them in order, once they are searchable. */
  async addMessages(messages: Iterable<Message>, options?: WriteOptions): Promise<Memory[]> {
    return (await this.channel.call("AddMessages", { ...this.#fixed, messages }, options)).memories;
  }

  addTurn(
    userText: string,
    assistantText?: string | null,
    options?: WriteOptions,
  ): Promise<Memory[]> {
    return this.addMessages(turnOf(userText, assistantText), options);
  }

  /** Writes where the talk stopped, for the next brief. Undefined if no work began, or paused. */
  async handOff(options?: WriteOptions): Promise<Memory | undefined> {
    return (await this.channel.call("HandOff", { sessionId: this.sessionId }, options)).handoff;
  }

  /** For a chat API: the system prompt with the summary, then the last turns. */
  async asMessages(
    options?: Pick<GetConversationRequest, "system" | "signal">,
  ): Promise<ChatMessage[]> {
    return (await this.channel.call("GetConversation", this.#fixed, options)).messages;
  }

  /** The same view as a block of text. */
  async context(options?: Pick<GetConversationRequest, "maxTokens" | "signal">): Promise<string> {
    return (await this.channel.call("GetConversation", this.#fixed, options)).text;
  }
}
