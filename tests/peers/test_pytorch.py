"""To PyTorch and back, at full size and on fresh weights."""

import json
import re
import subprocess

import torch
from conftest import ROOT, steps
from safetensors.torch import load_file, save_file


def test_torch_forward_at_full_size(tmp_path):
    print("seed", torch.seed())
    model = torch.nn.Transformer().eval().requires_grad_(False)
    for tensor in model.parameters():
        tensor += torch.randn_like(tensor) * (0.1 if tensor.dim() == 1 else 0.01)
    x, x_prime = torch.randn(37, 512), torch.randn(61, 512)
    u = model.encoder(x)
    s = model.decoder(x_prime, u, tgt_mask=model.generate_square_subsequent_mask(61))
    weights, inputs, outputs = (tmp_path / name for name in "wio")
    save_file(model.state_dict(), weights)
    save_file({"x": x.T.contiguous(), "x_prime": x_prime.T.contiguous()}, inputs)
    example = ["cargo", "run", "--quiet", "--example", "torch_forward", "--"]
    subprocess.run([*example, weights, "8", inputs, outputs], cwd=ROOT, check=True)
    ours = load_file(outputs)
    error = max((ours["u"] - u.T).abs().max(), (ours["s"] - s.T).abs().max())
    print(f"largest difference from PyTorch: {error:.1e}")
    assert error < 1e-4


def test_the_documented_snippet_translates_as_we_do(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps("train", ROOT / "notebooks/my-corpus.tsv", "--out", "my-model", "--epochs", 60)
    scope = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/checkpoints.md").read_text(), re.S)[1], scope)
    source, target = ([token.strip() for token in scope["saved"][side]["tokens"]] for side in ("source", "target"))
    for text in ("The dog is red.", "Where is the small book?"):
        steps("explain", "--model", "my-model", text, "--out", "a.json")
        ours = json.loads((tmp_path / "a.json").read_text())
        x = torch.tensor([[source.index(token) for token in ours["source_tokens"]]])
        y = torch.tensor([[target.index(token) for token in ours["target_tokens"]]])
        predicted = scope["logits"](x, y)[0].argmax(-1)
        assert [target[token] for token in predicted] == [*ours["target_tokens"][1:], "</s>"]
