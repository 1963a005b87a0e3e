"""The real t5-small against transformers. NEWS names a file of English sentences to use in place of ours."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import torch
import transformers
from conftest import BINARY, ROOT, steps

MODEL, PREFIX = "google-t5/t5-small", "translate English to German: "
SENTENCES = Path(os.environ.get("NEWS", ROOT / "tests/fixtures/english.txt")).read_text().splitlines()
# PyTorch's threads spin while they wait for each other, which is many times slower beside another job.
torch.set_num_threads(1)


@pytest.fixture(scope="module")
def theirs():
    model = transformers.T5ForConditionalGeneration.from_pretrained(MODEL, attn_implementation="eager")
    return transformers.AutoTokenizer.from_pretrained(MODEL), model.eval().requires_grad_(False)


def test_a_first_download_and_the_peak_memory(theirs, tmp_path):
    tokenizer, model = theirs
    right = tokenizer.decode(model.generate(**tokenizer(PREFIX + "Thank you.", return_tensors="pt"))[0], True)
    report = tmp_path / "kilobytes"
    command = ["/usr/bin/time", "-f", "%M", "-o", report, BINARY, "translate", "--model", MODEL, PREFIX + "Thank you."]
    done = subprocess.run(command, env={**os.environ, "HF_HOME": str(tmp_path)}, capture_output=True, text=True)
    assert (done.stdout, "100% of 242 MB" in done.stderr) == (right + "\n", True), done.stderr
    print(f"peak memory: {int(report.read_text()) * 1024 / 1e6:.0f} MB")
    assert int(report.read_text()) * 1024 < 250e6


def test_lost_characters_are_named():
    warnings = steps("translate", "--model", MODEL, "--prefix", PREFIX, input="你好\na < b\n").stderr
    assert "line 1: not in the model's vocabulary: 你好" in warnings
    assert "line 2: not in the model's vocabulary: <" in warnings


@pytest.mark.parametrize("text", [SENTENCES[0], "  “Ｆine,”\u00a0 she said…\t½ of a naïve café 你好 ", None])
def test_tokens_and_attention(theirs, tmp_path, text):
    tokenizer, model = theirs
    text = text or tokenizer.decode(tokenizer(" ".join(SENTENCES * 3)).input_ids[:300])
    steps("explain", "--model", MODEL, PREFIX + text, "--out", tmp_path / "a.json")
    ours, ids = json.loads((tmp_path / "a.json").read_text()), tokenizer(PREFIX + text).input_ids
    assert tokenizer.convert_tokens_to_ids(ours["source_tokens"]) == ids
    target = torch.tensor([tokenizer.convert_tokens_to_ids(ours["target_tokens"])])
    out = model(torch.tensor([ids]), decoder_input_ids=target, output_attentions=True)
    kinds = ("encoder", "decoder", "cross")
    error = max((torch.tensor(ours[kind]) - torch.cat(out[f"{kind}_attentions"]).mT).abs().max() for kind in kinds)
    print(f"{len(ids)} tokens: largest difference in attention {error:.1e}")
    assert error < 1e-4


@pytest.mark.parametrize(("beam", "share"), [(1, 0.99), (4, 0.95)])
def test_translations_are_identical(theirs, beam, share):
    tokenizer, model = theirs
    options = ["--model", MODEL, "--prefix", PREFIX, "--beam", beam, "--max-tokens", 128]
    ours = steps("translate", *options, input="\n".join(SENTENCES)).stdout.splitlines()
    same, pairs = 0, sorted(zip(SENTENCES, ours, strict=True), key=lambda pair: len(pair[0]))
    for first in range(0, len(pairs), 10):
        lines, translations = zip(*pairs[first : first + 10], strict=True)
        inputs = tokenizer([PREFIX + line for line in lines], padding=True, return_tensors="pt")
        written = tokenizer.batch_decode(model.generate(**inputs, num_beams=beam, max_new_tokens=128), True)
        same += sum(a == b for a, b in zip(written, translations, strict=True))
    print(f"beam {beam}: {same} of {len(SENTENCES)} identical")
    assert same >= share * len(SENTENCES)
