"""Real GPTs and BERTs against transformers in float32. A model that the hub refuses to give is skipped by name."""

import json
import subprocess

import huggingface_hub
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


@pytest.fixture(scope="module")
def random_smollm2(tmp_path_factory):
    """SmolLM2's sizes and number format, with random weights and the fixtures' tokenizer. It writes no end token."""
    folder = tmp_path_factory.mktemp("random-smollm2")
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=49152,
        hidden_size=576,
        intermediate_size=1536,
        num_hidden_layers=30,
        num_attention_heads=9,
        num_key_value_heads=3,
        rope_parameters={"rope_type": "default", "rope_theta": 100000},
        rms_norm_eps=1e-5,
        tie_word_embeddings=True,
        initializer_range=0.05,
        eos_token_id=None,
    )
    transformers.LlamaForCausalLM(config).to(torch.bfloat16).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(FIXTURES / "llama").save_pretrained(folder)
    return folder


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
    for cache in ([], ["--no-cache"]):
        ours = json.loads(
            steps("generate", "--model", name, prompt, "--max-tokens", 12, "--json", *flags, *cache).stdout
        )
        assert (ours["prompt_ids"], ours["ids"]) == (ids, new), prompt
        assert ours["text"] == tokenizer.decode(new, skip_special_tokens=True)


@pytest.mark.parametrize(("name", "prompts"), [(GPT2, 30), ("distilbert/distilgpt2", 3), (SMOLLM2, 30), (None, 3)])
def test_a_gpt_has_the_same_tokens_attention_and_greedy_text(request, tmp_path, name, prompts):
    name = served(name) if name else request.getfixturevalue("random_smollm2")
    tokenizer, model = loaded(name, transformers.AutoModelForCausalLM)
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


@pytest.mark.parametrize("name", [SMOLLM2, None])
def test_500_tokens_of_smollm2_take_under_1200_megabytes(request, tmp_path, name):
    folder = tmp_path if name else request.getfixturevalue("random_smollm2")
    if name:
        for file in ("config.json", "tokenizer.json", "model.safetensors"):
            (folder / file).symlink_to(huggingface_hub.hf_hub_download(served(name), file))
        # With no end token it cannot stop early.
        (folder / "generation_config.json").write_text("{}")
    command = [BINARY, "generate", "--model", folder, "1, 2, 3, 4, 5, 6,", "--max-tokens", "500", "--json"]
    written = subprocess.check_output(["/usr/bin/time", "-f", "%M", "-o", tmp_path / "kilobytes", *command])
    peak = int((tmp_path / "kilobytes").read_text()) * 1024
    print(f"{name or folder.name}: peak memory {peak / 1e6:.0f} MB")
    assert (len(json.loads(written)["ids"]), peak < 1.2e9) == (500, True)
