"""However a folder describes its tokenizer and its template, the ids are those of transformers, or it is refused."""

import json
import shutil

import pytest
import transformers
from conftest import ROOT, steps
from safetensors.torch import load_file, save_file

FIXTURES = ROOT / "tests/fixtures"
TEXT = " The 12 cats </s>sat<|im_end|> <x> on\n[MASK] 中é 'it'"
QUESTION = "{{ messages[0].content }}"
PLAIN, LLAMA = {"tokenizer_class": "PreTrainedTokenizerFast"}, {"tokenizer_class": "LlamaTokenizerFast"}
transformers.logging.set_verbosity_error()


def folder_with(tmp_path, model, files):
    """A dictionary is merged into the JSON file of that name, and None deletes a file."""
    shutil.copytree(FIXTURES / model, tmp_path, dirs_exist_ok=True)
    for name, content in files.items():
        path = tmp_path / name
        if isinstance(content, dict):
            before = json.loads(path.read_bytes()) if path.exists() else {}
            path.write_text(json.dumps(before | content))
        elif content is None:
            path.unlink()
        else:
            path.write_bytes(content.encode())
    return tmp_path


def ours(folder, *flags):
    return json.loads(steps("generate", "--model", folder, TEXT, "--max-tokens", 1, "--json", *flags).stdout)


def assert_same_prompts(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    chat = tokenizer.apply_chat_template([{"role": "user", "content": TEXT}], add_generation_prompt=True)
    assert ours(folder, "--chat")["prompt_ids"] == chat["input_ids"]
    assert ours(folder)["prompt_ids"] == tokenizer(TEXT).input_ids


@pytest.mark.parametrize(
    "template",
    [
        QUESTION + "\r\nb\rc\r\n  {% if true %}\r\nd{% endif %}\r\n",
        "{% if tools is not none or documents is not none %}T{% endif %}" + QUESTION + "{{ pad_token }}{{ tools }}",
        "{{ tools is iterable }}{{ messages[0].content is sequence }}{{ nothing is iterable }}{{ 1 is sequence }}",
        "a {%- generation -%} b {% set x = 1 %}{% endgeneration %}\n{{ x }}",
        "{% set q = messages[0].content %}{{ q.strip().upper() }}{{ q.split()[-1].title() }}{{ q.startswith(' T') }}",
        "{% set q = messages[0].content %}{{ q[q.find('é'):] }}{{ q.rfind('z') }}{{ q.count('') }}{{ ''.isdigit() }}",
        "{{ messages | tojson }}{{ messages | tojson(indent=2) }}{{ messages[0].items() | list | length }}",
        "{% for n in [1, 2] %}{{ loop.nextitem }}{{ loop.first }}{{ n / 2 }}{% endfor %}{{ 1 ~ true }}",
        "{% set n = namespace(a='') %}{% for m in messages %}{% set n.a = m.get('role') %}{% endfor %}{{ n.a }}",
    ],
)
def test_a_templates_surroundings(tmp_path, template):
    assert_same_prompts(folder_with(tmp_path, "language-models/llama", {"chat_template.jinja": template}))


@pytest.mark.parametrize(
    "template", ["{{ messages }}", "{{ strftime_now('%Y') }}", "{{ 'a'.islower() }}", "{{ 'a'|indent }}"]
)
def test_what_would_come_out_otherwise_is_refused(tmp_path, template):
    folder = folder_with(tmp_path, "language-models/llama", {"chat_template.jinja": template})
    assert "chat_template cannot be applied" in steps("generate", "--model", folder, "a", "--chat", code=1).stderr


def listed(content, **flags):
    return {"content": content, "special": True, "normalized": False} | flags


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        (PLAIN, {}),
        (LLAMA, {}),
        ({"add_prefix_space": True, "add_bos_token": True}, {}),
        ({"split_special_tokens": True}, {}),
        ({"additional_special_tokens": ["at"], "image_token": "he"}, {}),
        ({"added_tokens_decoder": {"2": listed("<|im_end|>", rstrip=True)}, "bos_token": None}, {}),
        (PLAIN | {"added_tokens_decoder": {"2": listed("<|im_end|>", rstrip=True)}}, {}),
        ({}, {"special_tokens_map.json": {"eos_token": {"content": "<|endoftext|>"}, "pad_token": "he"}}),
        ({"added_tokens_decoder": {}}, {"special_tokens_map.json": {"eos_token": "<|endoftext|>"}}),
        ({}, {"added_tokens.json": {"at": 300}}),
        ({"chat_template": [{"name": "tool_use", "template": "T"}, {"name": "default", "template": "D"}]}, None),
    ],
)
def test_a_tokenizers_settings(tmp_path, settings, files):
    template = {
        "chat_template.jinja": "{{ bos_token }}" + QUESTION + "{{ eos_token }} {{ pad_token }}{{ image_token }}"
    }
    files = {"chat_template.jinja": None} if files is None else files | template
    assert_same_prompts(folder_with(tmp_path, "language-models/llama", {"tokenizer_config.json": settings} | files))


@pytest.mark.parametrize(
    "settings", [PLAIN, LLAMA, LLAMA | {"legacy": True}, LLAMA | {"add_prefix_space": False}, None]
)
def test_sentencepiece_by_its_class(tmp_path, settings):
    tokens = ["<unk>", "<s>", "</s>", "▁", *"acehnost", "▁s", *(f"<0x{byte:02X}>" for byte in range(256))]
    spaces = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
    flags = {"single_word": False, "lstrip": False, "rstrip": False}
    file = {
        "added_tokens": [listed(token, id=n, **flags) for n, token in enumerate(tokens[:3])],
        "normalizer": {"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"}, spaces]},
        "pre_tokenizer": None,
        "post_processor": None,
        "decoder": None,
        "model": {"type": "BPE", "byte_fallback": True, "merges": [["▁", "s"]]}
        | {"vocab": {token: n for n, token in enumerate(tokens)}},
    }
    files = {"tokenizer.json": file, "chat_template.jinja": QUESTION + "{{ eos_token }}s"}
    files["tokenizer_config.json"] = settings and json.dumps(settings)
    assert_same_prompts(folder_with(tmp_path, "language-models/llama", files))


@pytest.mark.parametrize("settings", [None, PLAIN, {"strip_accents": True, "tokenize_chinese_chars": False}])
def test_a_berts_settings(tmp_path, settings):
    folder = folder_with(tmp_path, "language-models/bert-cased", {"tokenizer_config.json": settings})
    ids = json.loads(steps("fill", "--model", folder, TEXT, "--json").stdout)["ids"]
    assert ids == transformers.AutoTokenizer.from_pretrained(folder)(TEXT).input_ids


def test_t5s_class(tmp_path):
    steps("explain", "--model", FIXTURES / "t5", TEXT, "--target", "a", "--out", tmp_path / "a.json")
    tokenizer = transformers.AutoTokenizer.from_pretrained(FIXTURES / "t5")
    theirs = tokenizer.convert_ids_to_tokens(tokenizer(TEXT).input_ids)
    assert json.loads((tmp_path / "a.json").read_bytes())["source_tokens"] == theirs


def test_an_empty_prompt_is_the_start_token():
    model = transformers.AutoModelForCausalLM.from_pretrained(FIXTURES / "language-models/gpt2")
    flags = ["--max-tokens", 5, "--temperature", 0, "--json"]
    written = json.loads(steps("generate", "--model", FIXTURES / "language-models/gpt2", "", *flags).stdout)
    assert written["prompt_ids"] + written["ids"] == model.generate(max_new_tokens=5, do_sample=False)[0].tolist()


def test_the_weights_of_a_compiled_model_are_refused_by_their_prefix(tmp_path):
    path = folder_with(tmp_path, "language-models/llama", {}) / "model.safetensors"
    save_file({f"_orig_mod.{name}": tensor.clone() for name, tensor in load_file(path).items()}, path)
    assert "`_orig_mod.`" in steps("generate", "--model", tmp_path, "a", code=1).stderr
