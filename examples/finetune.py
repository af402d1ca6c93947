"""Teaches a small model a user's memories, and then leaves what it learned out of the prompt.

`make finetune` runs this, on one core. A first run fetches the model, which is 270 MB.
"""

import json
import tempfile
import time
from pathlib import Path

import peft
import torch
import transformers

import cofio
import cofio.testing

BASE_MODEL, MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct", "smol-ana"
EPOCHS, BATCH, LEARNING_RATE = 3, 6, 2e-3
SHOW_EVERY = 9

PROFILE = {"name": "Ana Ribeiro", "location": "Porto", "employer": "Maersk", "manager": "Hana Sato"}
MEMORIES = {
    "rule": [
        "Answer in British English",
        "Always run the linter before committing",
        "Keep pull requests under 400 lines",
    ],
    "preference": [
        "I prefer window seats on long flights",
        "I use Neovim as my main editor",
        "My favourite author is Ursula Le Guin",
        "I like oat milk in my coffee",
    ],
    "fact": [
        "The staging database listens on port 5433",
        "The staging cluster is hosted in Frankfurt",
        "We deploy to staging on Tuesdays",
        "Staging is wiped every night, so keep nothing there",
        "Production logs are retained for 90 days",
        "Access tokens expire after 15 minutes",
        "The payments service is written in Kotlin",
        "Our CI runs on Buildkite",
        "Priya owns the search indexer",
        "Tom is our contact at Stripe",
        "The office wifi is called Harbour",
        "I am allergic to penicillin",
        "I was born in Coimbra",
        "I drive a Skoda Octavia",
        "I play squash on Thursdays",
        "My dog is called Biscuit",
        "My passport expires in June 2031",
        "The spare key is under the blue flowerpot",
    ],
    "decision": [
        "We chose Terraform over Pulumi",
        "We switched from Jest to Vitest",
    ],
}
TASK = "deploy to staging"
SAVED_LATER = "Deploys to staging need a second reviewer"

Chat = list[dict[str, str]]


class Model:
    """The base model with a LoRA, which changes nothing until it is trained."""

    def __init__(self) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(BASE_MODEL)
        base = transformers.AutoModelForCausalLM.from_pretrained(BASE_MODEL, dtype=torch.float32)
        lora = peft.LoraConfig(r=16, lora_alpha=16, target_modules="all-linear")
        self.network = peft.get_peft_model(base, lora)

    def ask(self, question: str) -> str:
        prompt = torch.tensor([self._prompt(question)])
        written = self.network.generate(
            prompt, attention_mask=torch.ones_like(prompt), max_new_tokens=24, do_sample=False
        )
        return str(self.tokenizer.decode(written[0, prompt.shape[1] :], skip_special_tokens=True))

    def train(self, chats: list[Chat]) -> None:
        rows = [self._row(user["content"], assistant["content"]) for user, assistant in chats]
        pad = transformers.DataCollatorForSeq2Seq(self.tokenizer)
        batches = torch.utils.data.DataLoader(rows, BATCH, shuffle=True, collate_fn=pad)
        optimizer = torch.optim.AdamW(self.network.parameters(), LEARNING_RATE)
        schedule = transformers.get_linear_schedule_with_warmup(optimizer, 5, EPOCHS * len(batches))
        for epoch in range(1, EPOCHS + 1):
            total = 0.0
            for batch in batches:
                loss = self.network(**batch).loss
                loss.backward()
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
                total += loss.item()
            print(f"  epoch {epoch} of {EPOCHS}: loss {total / len(batches):.3f}", flush=True)

    def _prompt(self, question: str) -> list[int]:
        # Without a system message the template adds its own, which is longer than a question.
        chat = [{"role": "system", "content": ""}, {"role": "user", "content": question}]
        return list(self.tokenizer.apply_chat_template(chat, add_generation_prompt=True).input_ids)

    def _row(self, question: str, answer: str) -> dict[str, list[int]]:
        prompt = self._prompt(question)
        reply = self.tokenizer.encode(answer + self.tokenizer.eos_token)
        # The loss skips a label of -100, so only the answer is learned.
        return {"input_ids": prompt + reply, "labels": [-100] * len(prompt) + reply}


def save_memories(memory: cofio.Client) -> None:
    for slot, value in PROFILE.items():
        memory.profile.set(slot, value)
    memory.add_many([{"text": text, "kind": kind} for kind in MEMORIES for text in MEMORIES[kind]])


def export(memory: cofio.Client) -> tuple[list[cofio.Memory], list[Chat]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "dataset.jsonl")
        # By default only what is old and often recalled is taken.
        dataset = memory.parametric.export_dataset(path, min_recalls=0, min_age_days=0)
        chats = [json.loads(line)["messages"] for line in path.read_text("utf-8").splitlines()]
    print(f"Exported {len(dataset.memories)} of {dataset.total} memories as {dataset.rows} rows.")
    return dataset.memories, chats


def probe(memory: cofio.Client, taught: list[cofio.Memory], model: Model) -> cofio.Probe:
    # A probe takes the mark from what the model gets wrong, so each starts with all marked.
    memory.parametric.mark_consolidated(taught, model=MODEL)
    result = memory.parametric.probe(MODEL, model.ask)
    for answer in result.answers[::SHOW_EVERY]:
        print(f"  {'right' if answer.right else 'WRONG'}  {answer.question} {answer.reply!r}")
    print(f"Score {result.score:.0%}: it knows {len(result.kept_ids)} of {len(taught)} memories.")
    return result


def compare_blocks(memory: cofio.Client) -> None:
    full, short = memory.recall(TASK), memory.recall(TASK, model=MODEL)
    print(f"\nThe block for {TASK!r}, in {full.tokens} tokens:\n\n{full.text}")
    print(f"\nThe block for the tuned model, in {short.tokens} tokens:\n\n{short.text}")
    known = {each.id for each in memory.parametric.known(MODEL)}
    unknown = {each.id for each in full.memories} - known
    assert {each.id for each in short.memories} == unknown, "not just the known were left out"
    assert short.tokens < full.tokens, "the block did not shrink"


def main() -> None:
    started = time.monotonic()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    transformers.logging.disable_progress_bar()
    model = Model()
    with cofio.testing.daemon(), cofio.connect(user_id="ana") as memory:
        save_memories(memory)
        taught, chats = export(memory)
        memory.add(SAVED_LATER)
        memory.parametric.register_model(MODEL, base_model=BASE_MODEL, model_type="lora")

        print("\nBefore training, some of the questions that the dataset lacks:", flush=True)
        before = probe(memory, taught, model)
        print("\nTraining:", flush=True)
        model.train(chats)
        print("\nAfter training:", flush=True)
        after = probe(memory, taught, model)

        assert after.score > before.score, "the model learned nothing"
        compare_blocks(memory)
    print(f"\nDone in {time.monotonic() - started:.0f} s.")


if __name__ == "__main__":
    main()
