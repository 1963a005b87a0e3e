"""Tunes SmolLM2 or BERT with transformers and peft, on 2 threads, and prints JSON.

usage: peer_tune.py chat|classifier TRAIN DEV RANK      SmolLM2 gets one epoch, and BERT 3 minutes
A batch has 16 examples of like length, and only the answers' places get logits.
"""

import json
import random
import sys
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

BATCH, SECONDS, IGNORED = 16, 180, -100
# Its ids, and what is to be predicted: a label, or a token at each place.
Example = tuple[list[int], list[int]]


class Peer:
    def __init__(self, is_chat: bool, rank: int) -> None:
        name = "HuggingFaceTB/SmolLM2-135M-Instruct" if is_chat else "google-bert/bert-base-uncased"
        kind = transformers.AutoModelForCausalLM if is_chat else transformers.AutoModelForSequenceClassification
        self.is_chat, self.rate = is_chat, 5e-4 if rank else 5e-5
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
        self.model: Any = kind.from_pretrained(name, dtype=torch.float32)
        if rank:
            task = None if is_chat else "SEQ_CLS"
            lora = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type=task)
            peft.get_peft_model(self.model, lora)

    def examples(self, path: str) -> Iterator[Example]:
        text = Path(path).read_text("utf-8")
        if not self.is_chat:
            for label, _, sentence in (line.partition("\t") for line in text.splitlines()):
                yield self.tokenizer.encode(sentence), [int(label)]
            return
        for record in json.loads(text):
            turn = {"role": "user", "content": f"{record['instruction']}\n\n{record['input']}".strip()}
            question = self.tokenizer.apply_chat_template([turn], add_generation_prompt=True, return_dict=False)
            answer = [*self.tokenizer.encode(record["output"]), self.tokenizer.eos_token_id]
            yield question + answer[:-1], [IGNORED] * (len(question) - 1) + answer

    def logits(self, batch: list[Example]) -> tuple[torch.Tensor, torch.Tensor]:
        ids, right = padded([ids for ids, _ in batch]), padded([right for _, right in batch])
        if not self.is_chat:
            return self.model(ids.clamp(min=0), attention_mask=ids != IGNORED).logits, right[:, 0]
        last = self.model.model(ids.clamp(min=0), use_cache=False).last_hidden_state
        return self.model.lm_head(last[right != IGNORED]), right[right != IGNORED]

    def train(self, examples: list[Example]) -> float:
        """Returns the tokens a second."""
        weights = [matrix for matrix in self.model.train().parameters() if matrix.requires_grad]
        optimiser, steps = torch.optim.AdamW(weights, fused=True), -(-len(examples) // BATCH)
        tokens, started = 0, time.monotonic()
        for step, batch in enumerate(batch for _ in count() for batch in in_batches(examples)):
            done = step / steps if self.is_chat else (time.monotonic() - started) / SECONDS
            if done >= 1:
                break
            optimiser.param_groups[0]["lr"] = self.rate * min(10 * done, (1 - done) / 0.9)
            torch.nn.functional.cross_entropy(*self.logits(batch)).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            tokens += sum(len(ids) for ids, _ in batch)
        return tokens / (time.monotonic() - started)

    def measure(self, examples: list[Example]) -> dict[str, float]:
        self.model.eval()
        with torch.no_grad():
            logits, right = map(torch.cat, zip(*map(self.logits, in_batches(examples)), strict=True))
        loss, accuracy = torch.nn.functional.cross_entropy(logits, right), (logits.argmax(1) == right).float().mean()
        return {"dev_loss": loss.item(), "dev_accuracy": accuracy.item()}


def padded(rows: list[list[int]]) -> torch.Tensor:
    longest = max(map(len, rows))
    return torch.tensor([row + [IGNORED] * (longest - len(row)) for row in rows])


def in_batches(examples: list[Example]) -> list[list[Example]]:
    by_length = sorted(random.sample(examples, len(examples)), key=lambda example: len(example[0]) // 3)
    batches = [by_length[first : first + BATCH] for first in range(0, len(examples), BATCH)]
    return random.sample(batches, len(batches))


if __name__ == "__main__":
    torch.set_num_threads(2)
    torch.manual_seed(0)
    random.seed(0)
    peer = Peer(sys.argv[1] == "chat", int(sys.argv[4]))
    speed = peer.train(list(peer.examples(sys.argv[2])))
    print(json.dumps({"tokens_per_second": speed, **peer.measure(list(peer.examples(sys.argv[3])))}))
