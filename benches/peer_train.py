"""The training baseline: a tuned torch.nn.Transformer, run for a fixed time.

usage: peer_train.py TRAIN_TSV TEST_TSV MINUTES   (it translates the second column into the first)

It has fused AdamW, batches of similar length, dropout only where the paper has it, and logits only for real tokens.
"""

import json
import math
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import sacrebleu
import torch
from torch import Tensor, nn

PAD, START, END, UNKNOWN = 0, 1, 2, 3
WIDTH, HEADS, BLOCKS, HIDDEN, BATCH = 128, 4, 2, 512, 128
Example = tuple[list[int], list[int]]


def pieces(text: str) -> list[str]:
    return re.findall(r"[a-z0-9ß-ÿ]+(?:'[a-z]+)?|\S", text.lower())


class Vocabulary:
    def __init__(self, texts: list[str]) -> None:
        counts = Counter(piece for text in texts for piece in pieces(text))
        self.tokens = ["<pad>", "<s>", "</s>", "<unk>", *(piece for piece, n in counts.most_common() if n > 1)]
        self.ids = {token: number for number, token in enumerate(self.tokens)}

    def encode(self, text: str) -> list[int]:
        return [*(self.ids.get(piece, UNKNOWN) for piece in pieces(text)), END]


class Translator(nn.Module):
    def __init__(self, sizes: list[int]) -> None:
        super().__init__()
        self.tables = [nn.Parameter(torch.randn(size, WIDTH) / math.sqrt(WIDTH)) for size in sizes]
        self.registered = nn.ParameterList(self.tables)
        self.stacks = nn.Transformer(WIDTH, HEADS, BLOCKS, BLOCKS, HIDDEN, dropout=0.0, batch_first=True)
        for name, layer in self.stacks.named_modules():
            if isinstance(layer, nn.Dropout) and name[-1].isdigit():
                layer.p = 0.1
        angles = torch.outer(torch.arange(256.0), 10000 ** (-torch.arange(0, WIDTH, 2) / WIDTH))
        self.waves = torch.stack([angles.sin(), angles.cos()], dim=2).reshape(256, WIDTH)

    def embedded(self, side: int, ids: Tensor) -> Tensor:
        x = nn.functional.embedding(ids, self.tables[side]) * math.sqrt(WIDTH) + self.waves[: ids.size(1)]
        return nn.functional.dropout(x, 0.1, self.training)

    def read(self, source: Tensor) -> Tensor:
        u: Tensor = self.stacks.encoder(self.embedded(0, source), src_key_padding_mask=source == PAD)
        return u

    def write(self, source: Tensor, u: Tensor, target: Tensor) -> Tensor:
        mask = self.stacks.generate_square_subsequent_mask(target.size(1))
        x = self.embedded(1, target)
        s: Tensor = self.stacks.decoder(x, u, mask, memory_key_padding_mask=source == PAD, tgt_is_causal=True)
        return s


def padded(sentences: list[list[int]]) -> Tensor:
    longest = max(len(ids) for ids in sentences)
    return torch.tensor([ids + [PAD] * (longest - len(ids)) for ids in sentences])


def batches(examples: list[Example]) -> Iterator[list[Example]]:
    while True:
        examples.sort(key=lambda example: (len(example[1]) + 2 * random.random(), len(example[0])))
        starts = range(0, len(examples), BATCH)
        yield from (examples[start : start + BATCH] for start in random.sample(starts, len(starts)))


def train(model: Translator, examples: list[Example], seconds: float) -> float:
    """Returns target tokens a second, with end tokens and without padding."""
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.1, fused=True)
    began, tokens = time.perf_counter(), 0
    for batch in batches(examples):
        done = (time.perf_counter() - began) / seconds
        if done >= 1:
            break
        optimiser.param_groups[0]["lr"] = 3e-3 * min(done / 0.1, (1 - done) / 0.9)
        source, target = padded([ids for ids, _ in batch]), padded([ids for _, ids in batch])
        counted = target[:, 1:] != PAD
        logits = model.write(source, model.read(source), target[:, :-1])[counted] @ model.tables[1].T
        optimiser.zero_grad()
        nn.functional.cross_entropy(logits, target[:, 1:][counted], label_smoothing=0.1).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        tokens += logits.size(0)
    return tokens / (time.perf_counter() - began)


@torch.no_grad()
def greedy(model: Translator, source: Tensor) -> list[list[int]]:
    u, target = model.read(source), torch.full((source.size(0), 1), START)
    while target.size(1) < 40 and not (target == END).any(dim=1).all():
        best = (model.write(source, u, target)[:, -1] @ model.tables[1].T).argmax(dim=1)
        target = torch.column_stack([target, best])
    return [ids[1 : [*ids, END].index(END)] for ids in target.tolist()]


def columns(path: str) -> tuple[list[str], list[str]]:
    rows = [line.split("\t") for line in Path(path).read_text(encoding="utf-8").splitlines()]
    return [row[1] for row in rows], [row[0] for row in rows]


def main() -> None:
    torch.set_num_threads(2)
    torch.manual_seed(0)
    random.seed(0)
    (sources, targets), (tests, references) = columns(sys.argv[1]), columns(sys.argv[2])
    reads, writes = Vocabulary(sources), Vocabulary(targets)
    sizes = [len(reads.tokens), len(writes.tokens)]
    model = Translator(sizes)
    examples = [(reads.encode(a), [START, *writes.encode(b)]) for a, b in zip(sources, targets, strict=True)]
    speed = train(model, examples, 60 * float(sys.argv[3]))
    model.eval()
    groups = (padded([reads.encode(text) for text in tests[at : at + BATCH]]) for at in range(0, len(tests), BATCH))
    written = [" ".join(writes.tokens[token] for token in ids) for group in groups for ids in greedy(model, group)]
    bleu = sacrebleu.corpus_bleu(written, [references], lowercase=True, force=True).score
    print(json.dumps({"target_tokens_per_second": speed, "bleu": bleu, "vocabularies": sizes}))


if __name__ == "__main__":
    main()
