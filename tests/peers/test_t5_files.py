"""The tiny T5, stored in each way that transformers opens, translates as it does there."""

import shutil

import pytest
import tokenizers
import torch
import transformers
from conftest import ROOT, steps
from safetensors.torch import load_file, save_file

TINY = ROOT / "tests/fixtures/t5"
TEXTS = ["the cat", "does the cat chase bees?", "not the bees"]
ENCODER, DECODER = "encoder.embed_tokens", "decoder.embed_tokens"


def assert_translates_alike(folder):
    model = transformers.T5ForConditionalGeneration.from_pretrained(folder)
    tokenizer = tokenizers.Tokenizer.from_file(str(TINY / "tokenizer.json"))
    written = [model.generate(torch.tensor([tokenizer.encode(text).ids]), max_new_tokens=8)[0] for text in TEXTS]
    theirs = [tokenizer.decode(ids.tolist()).strip() for ids in written]
    ours = steps("translate", "--model", folder, "--max-tokens", 8, input="\n".join(TEXTS)).stdout
    assert any(theirs)
    assert ours.splitlines() == theirs


@pytest.mark.parametrize(
    ("same", "other"),
    [
        ([DECODER], []),
        (["lm_head"], []),
        (["shared", ENCODER, DECODER, "lm_head"], []),
        (["shared"], ["lm_head"]),
        (["shared"], [ENCODER]),
        (["shared"], [DECODER]),
    ],
)
def test_the_table_under_any_name_and_copies_that_differ(tmp_path, same, other):
    shutil.copytree(TINY, tmp_path, dirs_exist_ok=True)
    tensors = load_file(TINY / "model.safetensors")
    table = tensors.pop("shared.weight")
    tensors |= {f"{name}.weight": table.clone() for name in same}
    tensors |= {f"{name}.weight": table.roll(3, 0) for name in other}
    save_file(tensors, tmp_path / "model.safetensors", {"format": "pt"})
    assert_translates_alike(tmp_path)


def test_shards(tmp_path):
    transformers.T5ForConditionalGeneration.from_pretrained(TINY).save_pretrained(tmp_path, max_shard_size="10KB")
    shutil.copy(TINY / "tokenizer.json", tmp_path)
    assert len(list(tmp_path.glob("*.safetensors"))) > 2
    assert_translates_alike(tmp_path)
