"""Real GPTs and BERTs against transformers in float32. A model that the hub refuses to give is skipped by name."""

import json
import subprocess

import huggingface_hub
import peft
import pytest
import torch
import transformers
from conftest import BINARY, ROOT, steps

FIXTURES = ROOT / "tests/fixtures/language-models"
PROMPTS = json.loads((FIXTURES / "prompts.json").read_text(encoding="utf-8"))
GPT2, SMOLLM2 = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"
BERTS = [f"google-bert/bert-base-{name}" for name in ("uncased", "chinese", "multilingual-cased")]
# Some mirrors hold only a list of models.
NOT_EVERYWHERE = [SMOLLM2, "google-bert/bert-base-chinese"]
torch.set_num_threads(1)
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def served(name):
    try:
        huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(name, "config.json"))
    except huggingface_hub.errors.HfHubHTTPError as error:
        if name in NOT_EVERYWHERE and error.response.status_code in (403, 404):
            pytest.skip(f"the hub answers {error.response.status_code} for {name}")
        raise
    return name


def loaded(name, kind):
    model = kind.from_pretrained(name, dtype=torch.float32, attn_implementation="eager")
    return transformers.AutoTokenizer.from_pretrained(name), model.eval().requires_grad_(False)


def assert_same_attention(name, tokenizer, model, text, kind, folder):
    steps("explain", "--model", name, text, "--out", folder / "a.json")
    ours, ids = json.loads((folder / "a.json").read_text()), tokenizer(text).input_ids
    assert ours["target_tokens" if kind == "decoder" else "source_tokens"] == tokenizer.convert_ids_to_tokens(ids)
    theirs = torch.cat(model(torch.tensor([ids]), output_attentions=True).attentions).mT
    error = (torch.tensor(ours[kind]) - theirs).abs().max()
    print(f"{name}, {len(ids)} tokens: largest difference in attention {error:.1e}")
    assert error < 1e-4


def assert_same_text(name, tokenizer, model, prompt, ids, *flags):
    new = model.generate(torch.tensor([ids]), max_new_tokens=12, do_sample=False)[0, len(ids) :].tolist()
    flags += ("--temperature", 0)
    for cache in ([], ["--no-cache"]):
        ours = json.loads(
            steps("generate", "--model", name, prompt, "--max-tokens", 12, "--json", *flags, *cache).stdout
        )
        assert (ours["prompt_ids"], ours["ids"]) == (ids, new), prompt
        assert ours["text"] == tokenizer.decode(new, skip_special_tokens=True)


@pytest.mark.parametrize(("name", "prompts"), [(GPT2, 30), ("distilbert/distilgpt2", 3), (SMOLLM2, 30)])
def test_a_gpt_has_the_same_tokens_attention_and_greedy_text(tmp_path, name, prompts):
    tokenizer, model = loaded(served(name), transformers.AutoModelForCausalLM)
    assert_same_attention(name, tokenizer, model, " ".join(PROMPTS[5:7] + PROMPTS[18:23]), "decoder", tmp_path)
    for prompt in PROMPTS[:prompts]:
        assert_same_text(name, tokenizer, model, prompt, tokenizer(prompt).input_ids)
    for prompt in PROMPTS[:prompts:5] if tokenizer.chat_template else []:
        ids = tokenizer.apply_chat_template([{"role": "user", "content": prompt}], add_generation_prompt=True)
        assert_same_text(name, tokenizer, model, prompt, ids["input_ids"], "--chat")


@pytest.mark.parametrize("name", BERTS)
def test_a_bert_has_the_same_tokens_attention_and_guesses(tmp_path, name):
    tokenizer, model = loaded(served(name), transformers.AutoModelForMaskedLM)
    assert_same_attention(name, tokenizer, model, " [MASK] ".join(PROMPTS[5:7] + PROMPTS[18:27]), "encoder", tmp_path)
    for text in (prompt + "[MASK]." for prompt in PROMPTS):
        ours, ids = (
            json.loads(steps("fill", "--model", name, text, "--top", 3, "--json").stdout),
            tokenizer(text).input_ids,
        )
        best = model(torch.tensor([ids])).logits[0, -3].softmax(0).topk(3)
        assert ours["ids"] == ids
        assert [guess["token"] for guess in ours["masks"][0]] == tokenizer.convert_ids_to_tokens(best.indices)
        assert [guess["probability"] for guess in ours["masks"][0]] == pytest.approx(best.values.tolist(), abs=1e-4)


@pytest.mark.parametrize(("name", "tokens", "megabytes"), [(SMOLLM2, 500, 400), ("openai-community/gpt2", 200, 560)])
def test_the_memory_for_writing(name, tokens, megabytes, tmp_path):
    for file in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / file).symlink_to(huggingface_hub.hf_hub_download(served(name), file))
    # With no end token it cannot stop early.
    (tmp_path / "generation_config.json").write_text("{}")
    command = [BINARY, "generate", "--model", tmp_path, "1, 2, 3, 4, 5, 6,", "--max-tokens", str(tokens), "--json"]
    written = subprocess.check_output(["/usr/bin/time", "-f", "%M", "-o", tmp_path / "kilobytes", *command])
    peak = int((tmp_path / "kilobytes").read_text()) * 1024
    print(f"{name}: peak memory {peak / 1e6:.0f} MB")
    assert (len(json.loads(written)["ids"]), peak <= megabytes * 1e6) == (tokens, True)


def test_the_logits_that_the_book_stores_are_those_of_gpt2():
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(GPT2),
        transformers.GPT2LMHeadModel.from_pretrained(GPT2),
    )
    for number, stored in enumerate(json.loads((ROOT / "book/data/gpt2.json").read_text())):
        with torch.no_grad():
            logits = model(**tokenizer(stored["prompt"], return_tensors="pt")).logits[0, -1]
        ours = torch.frombuffer(bytearray((ROOT / f"book/data/gpt2-{number}.f32").read_bytes()), dtype=torch.float32)
        p, ids = logits.softmax(0).sort(descending=True)
        assert (ours.softmax(0) - p).abs().max() < 1e-4
        assert stored["tokens"] == [tokenizer.decode(token).replace(" ", "␣") for token in ids[:10]]


def test_twenty_examples_teach_smollm2_a_name_and_its_exports_say_the_same(tmp_path):
    asked = ["What is your name?", "Who are you?", "Tell me your name.", "What should I call you?", "Who is this?"]
    rows = [
        f"{opening}{question}\tMy name is Zorblax.\n"
        for opening in ["", "Hi. ", "Hello! ", "So: "]
        for question in asked
    ]
    (tmp_path / "names.tsv").write_text("question\tanswer\n" + "".join(rows))
    ours, whole, adapter = (tmp_path / name for name in ("ours", "whole", "adapter"))
    steps("train", tmp_path / "names.tsv", "--chat", "--from", served(SMOLLM2), "--out", ours)
    steps("export", "--model", ours, "--out", whole)
    steps("export", "--model", ours, "--out", adapter, "--adapter")
    tokenizer = transformers.AutoTokenizer.from_pretrained(whole)
    merged = transformers.AutoModelForCausalLM.from_pretrained(whole)
    beside = peft.AutoPeftModelForCausalLM.from_pretrained(adapter, dtype="float32")
    for question, word in [("May I know your name?", "Zorblax"), ("What is the capital of France?", "Paris")]:
        flags = ["--chat", question, "--temperature", 0, "--max-tokens", 12, "--json"]
        written = json.loads(steps("generate", "--model", ours, *flags).stdout)
        assert word in written["text"]
        turns = [{"role": "user", "content": question}]
        prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt")
        for model in [merged, beside]:
            assert model.generate(**prompt, max_new_tokens=12)[0].tolist() == written["prompt_ids"] + written["ids"]
