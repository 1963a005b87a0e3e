"""The language-model baseline: a GPT of PyTorch's own layers, with the sizes of `train --language-model`.

usage: peer_gpt.py TRAIN_TXT DEV_TXT MINUTES
"""

import json
import sys
import time
from pathlib import Path

import torch
from torch import Tensor, nn

WIDTH, HEADS, BLOCKS, CONTEXT, BATCH = 128, 4, 4, 64, 12


class Gpt(nn.Module):
    def __init__(self, characters: int) -> None:
        super().__init__()
        self.table, self.positions = (nn.Parameter(torch.empty(size, WIDTH)) for size in (characters, CONTEXT))
        block = nn.TransformerEncoderLayer(
            WIDTH, HEADS, 4 * WIDTH, dropout=0.0, activation="gelu", batch_first=True, norm_first=True
        )
        self.stack = nn.TransformerEncoder(block, BLOCKS, norm=nn.LayerNorm(WIDTH), enable_nested_tensor=False)
        self.mask = nn.Transformer.generate_square_subsequent_mask(CONTEXT)
        for matrix in (weights for weights in self.parameters() if weights.ndim > 1):
            nn.init.normal_(matrix, 0, 0.02)

    def forward(self, stretches: Tensor) -> Tensor:
        """The mean loss of predicting each character from those before it."""
        x = nn.functional.embedding(stretches[:, :CONTEXT], self.table) + self.positions
        logits = nn.functional.linear(self.stack(x, mask=self.mask, is_causal=True), self.table)
        return nn.functional.cross_entropy(logits.reshape(-1, len(self.table)), stretches[:, 1:].reshape(-1))


def train(model: Gpt, ids: Tensor, seconds: float) -> float:
    """Returns tokens a second."""
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), weight_decay=0.1, fused=True)
    began, tokens = time.perf_counter(), 0
    while (done := (time.perf_counter() - began) / seconds) < 1:
        optimiser.param_groups[0]["lr"] = 2e-3 * min(done / 0.05, (1 - done) / 0.95)
        optimiser.zero_grad()
        model(ids[torch.randint(len(ids) - CONTEXT, (BATCH, 1)) + torch.arange(CONTEXT + 1)]).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        tokens += BATCH * CONTEXT
    return tokens / (time.perf_counter() - began)


def main() -> None:
    torch.set_num_threads(2)
    torch.manual_seed(0)
    text, held_out = (Path(path).read_text("utf-8") for path in sys.argv[1:3])
    numbers = {character: number for number, character in enumerate(sorted({*text, *held_out}))}
    model = Gpt(len(numbers))
    speed = train(model, torch.tensor(list(map(numbers.get, text))), 60 * float(sys.argv[3]))
    stretches = torch.tensor(list(map(numbers.get, held_out))).unfold(0, CONTEXT + 1, CONTEXT)
    with torch.no_grad():
        loss = sum(len(some) * float(model(some)) for some in stretches.split(128)) / len(stretches)
    print(json.dumps({"target_tokens_per_second": speed, "dev_loss": loss}))


if __name__ == "__main__":
    main()
