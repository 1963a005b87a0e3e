"""Tuning, beside PyTorch and peft; and exports, opened by transformers and peft. The models are the tiny fixtures."""

import json
import shutil

import peft
import pytest
import torch
import transformers
from conftest import ROOT, steps
from safetensors.torch import load_file, save_file
from torch.nn.functional import cross_entropy

MODELS = ROOT / "tests/fixtures/language-models"
LABELLED = [("the cat sat", "pet"), ("a dog ran to the door", "pet"), ("rain", "sky"), ("the sun is up", "sky")]
LABELLED += [("I read a book", "home"), ("tea", "home"), ("the old cat and the dog", "pet"), ("snow fell", "sky")]
CHATS = [["Hi", "Hello"], ["a cat?", "yes", "a dog?", "no"], ["tea", "hot"], ["the sun", "is up"], ["why", "so"]]
CHATS = [[{"role": ["user", "assistant"][n % 2], "content": text} for n, text in enumerate(chat)] for chat in CHATS]
TEXT = "the cat sat on the mat, and the dog ran to the door"
CLASSES = {"classifier": "SequenceClassification", "chat": "CausalLM", "language-model": "CausalLM"}
RATE = 0.003
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
torch.set_num_threads(1)
CASES = [(task, family) for task in CLASSES for family in ["gpt2", "llama"]] + [("classifier", "bert-uncased")]


def data(task, folder):
    rows = {
        "classifier": "".join(f"{text}\t{label}\n" for text, label in LABELLED),
        "chat": "".join(json.dumps({"messages": chat}) + "\n" for chat in CHATS),
        "language-model": TEXT,
    }
    (folder / "data.txt").write_text(rows[task])
    # A --dev that is trained on holds nothing out.
    return [folder / "data.txt", "--dev", folder / "data.txt", f"--{task}", "--no-reminders"]


def exported(model, *flags):
    out = model.with_name(f"{model.name}-exported{len(flags)}")
    steps("export", "--model", model, "--out", out, *flags)
    return out


def opened(task, folder, base=None):
    kind = getattr(transformers, f"AutoModelFor{CLASSES[task]}")
    if base is None:
        model, report = kind.from_pretrained(folder, output_loading_info=True)
        assert not any(report.values()) and model.dtype == torch.float32, report
        return model
    labels = {}
    if task == "classifier":
        names = dict(enumerate(json.loads((folder / "labels.json").read_text())))
        labels = {"id2label": names, "label2id": {name: n for n, name in names.items()}}
    model = kind.from_pretrained(base, dtype=torch.float32, **labels)
    return peft.PeftModel.from_pretrained(model, folder, is_trainable=True).eval()


def ids_of(tokenizer, chat, **options):
    text = tokenizer.apply_chat_template(chat, tokenize=False, **options)
    return tokenizer(text, add_special_tokens=False)["input_ids"]


def loss_of(task, model, tokenizer):
    """The mean over labels, or over the tokens that count."""
    if task == "classifier":
        logits = torch.cat([model(torch.tensor([tokenizer(text)["input_ids"]])).logits for text, _ in LABELLED])
        return cross_entropy(logits, torch.tensor([model.config.label2id[label] for _, label in LABELLED]))
    if task == "language-model":
        ids = [model.config.bos_token_id, *tokenizer(TEXT, add_special_tokens=False)["input_ids"]]
        rows = [(ids, range(1, len(ids)))]
    else:
        rows = [(ids_of(tokenizer, chat), []) for chat in CHATS]
        for chat, (ids, counted) in zip(CHATS, rows, strict=True):
            for turn in range(1, len(chat), 2):
                first = len(ids_of(tokenizer, chat[:turn], add_generation_prompt=True))
                counted += range(first, ids.index(tokenizer.eos_token_id, first) + 1)
    logits = [model(torch.tensor([ids])).logits[0, [j - 1 for j in counted]] for ids, counted in rows]
    return cross_entropy(torch.cat(logits), torch.tensor([ids[j] for ids, counted in rows for j in counted]))


def trained_weights(model):
    return {name: weights for name, weights in model.named_parameters() if weights.requires_grad}


def as_a_model(run, prefix, folder):
    """A checkpoint that has one of the run's other sets of numbers for its weights, so that export names them."""
    folder.mkdir()
    shutil.copy(run / "model.json", folder)
    tensors = load_file(run / "training.safetensors")
    wanted = {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
    save_file(wanted, folder / "model.safetensors")
    return folder


@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize(("task", "family"), CASES)
def test_gradients_and_ten_steps_are_those_of_pytorch_and_peft(task, family, rank, tmp_path):
    def train(start, name, epochs, rate):
        flags = ["--lora", rank, "--epochs", epochs, "--learning-rate", rate, "--threads", 2]
        steps("train", *data(task, tmp_path), "--from", start, "--out", tmp_path / name, *flags)
        return tmp_path / name

    def in_python(model):
        return opened(task, exported(model, "--adapter"), MODELS / family) if rank else opened(task, exported(model))

    # Three steps first, for while B is 0, A has no gradient. Every step takes the whole file.
    start = train(MODELS / family, "start", 3, RATE)
    model = in_python(start)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / f"start-exported{min(rank, 1)}")
    weights = trained_weights(model)
    optimiser = torch.optim.AdamW(weights.values(), betas=(0.9, 0.98), weight_decay=0.01)
    for step in range(10):
        done = (step + 0.5) / 10
        optimiser.param_groups[0]["lr"] = RATE * min(done / 0.1, (1 - done) / 0.9)
        optimiser.zero_grad()
        loss_of(task, model, tokenizer).backward()
        for name, matrix in weights.items():
            if "c_attn.lora_B" in name:  # W_Q, W_K and W_V each have a pair of their own
                matrix.grad *= torch.block_diag(*[torch.ones(matrix.shape[0] // 3, rank)] * 3)
        length = torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        if step == 0:
            gradients, unclipped = {name: matrix.grad.clone() for name, matrix in weights.items()}, max(1.0, length)
        optimiser.step()

    # After one step, Adam's average is a tenth of the gradient.
    ours = trained_weights(in_python(as_a_model(train(start, "one", 1, RATE), "exp_avg.", tmp_path / "average")))
    worst = max((10 * ours[name] - gradients[name]).abs().max().item() for name in weights) * unclipped
    assert worst < 1e-4 and all(gradients[name].abs().max() > 0 for name in weights if "lora" in name)

    # A key's bias adds the same to all of a query's scores. Its gradient is only rounding, which Adam blows up.
    ours = trained_weights(in_python(train(start, "ten", 10, RATE)))
    apart = {name: (ours[name] - weights[name]).abs() for name in weights if not name.endswith("key.bias")}
    apart |= {name: gap.view(3, -1)[::2] for name, gap in apart.items() if name.endswith("c_attn.bias")}
    furthest = max(gap.max().item() for gap in apart.values())
    print(f"{task}, {family}, rank {rank}: gradients {worst:.1e}, weights {furthest:.1e}")
    assert furthest < 1e-4


def assert_writes_alike(ours, theirs, tokenizer, prompt, chat):
    flags = ["--chat"] * chat + ["--temperature", 0, "--max-tokens", 12, "--json"]
    written = json.loads(steps("generate", "--model", ours, prompt, *flags).stdout)
    turn = [{"role": "user", "content": prompt}]
    ids = ids_of(tokenizer, turn, add_generation_prompt=True) if chat else tokenizer(prompt)["input_ids"]
    assert ids == written["prompt_ids"]
    new = theirs.generate(input_ids=torch.tensor([ids]), max_new_tokens=12, do_sample=False)[0, len(ids) :].tolist()
    assert new == written["ids"]
    assert tokenizer.decode(new, skip_special_tokens=True).strip() == written["text"].strip()
    return written["text"]


@pytest.mark.parametrize(("task", "family"), CASES)
def test_a_tuned_model_does_the_same_in_transformers_and_in_peft(task, family, tmp_path):
    ours = tmp_path / "ours"
    steps("train", *data(task, tmp_path), "--from", MODELS / family, "--out", ours, "--learning-rate", 0.01)
    whole, adapter = exported(ours), exported(ours, "--adapter")
    for folder, theirs in [(whole, opened(task, whole)), (adapter, opened(task, adapter, MODELS / family))]:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        if task != "classifier":
            assert_writes_alike(ours, theirs, tokenizer, "tea", task == "chat")
            continue
        for model in [ours, whole]:
            given = json.loads(steps("classify", "--model", model, "a cat in the rain", "--json").stdout)
            p = theirs(**tokenizer("a cat in the rain", return_tensors="pt")).logits[0].softmax(0).tolist()
            assert given["probabilities"] == pytest.approx(
                {theirs.config.id2label[n]: p[n] for n in range(3)}, abs=1e-5
            )


def test_a_classifier_that_transformers_saved(tmp_path):
    names = {0: "坏", 1: "好", 2: "not sure"}
    theirs = transformers.BertForSequenceClassification.from_pretrained(MODELS / "bert-cased", id2label=names).eval()
    for layer in [theirs.classifier, theirs.bert.pooler.dense]:
        for weights in layer.parameters():
            torch.nn.init.normal_(weights, std=0.3, generator=torch.Generator().manual_seed(0))
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODELS / "bert-cased")
    theirs.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    lines = steps("classify", "--model", tmp_path, "--json", input="".join(f"{text}\n" for text, _ in LABELLED)).stdout
    for (text, _), line in zip(LABELLED, map(json.loads, lines.splitlines()), strict=True):
        p = theirs(**tokenizer(text, return_tensors="pt")).logits[0].softmax(0)
        assert line["probabilities"] == pytest.approx(dict(zip(names.values(), p.tolist(), strict=True)), abs=1e-5)
        assert line["label"] == names[p.argmax().item()]


ODD = [
    "a  b   c\n\n d \t",
    "二〇二四年, Ⅷ3a",
    "e\u0301te\u0301 ½ ă",
    "字" * 40 + "x" * 40,
    " ",
    "\u00a0\u3000a\x85\x1c",
    "🍌!?'s",
]


@pytest.mark.parametrize("tokens", [[], ["--subwords", 400]])
def test_a_gpt_that_was_made_here_does_the_same_in_transformers(tokens, tmp_path):
    text, ours, chatty = tmp_path / "text.txt", tmp_path / "ours", tmp_path / "chatty"
    text.write_text(f"{TEXT}。猫坐在垫子上。\n" * 60 + "\n".join(ODD * 3), "utf-8")
    size = ["--width", 32, "--heads", 2, "--blocks", 2, "--context", 100]
    steps("train", text, "--language-model", "--out", ours, *size, *tokens, "--epochs", 40, "--keep-last")
    steps("train", *data("chat", tmp_path), "--from", ours, "--out", chatty, "--epochs", 150, "--learning-rate", 0.01)
    folder = exported(ours)
    theirs, tokenizer = opened("language-model", folder), transformers.AutoTokenizer.from_pretrained(folder)
    for prompt in ["the cat", "猫坐"]:
        assert_writes_alike(ours, theirs, tokenizer, prompt, chat=False)
    for prompt in ODD:
        written = json.loads(steps("generate", "--model", ours, prompt, "--max-tokens", 1, "--json").stdout)
        assert tokenizer(prompt)["input_ids"] == written["prompt_ids"]
        assert tokenizer.decode(written["prompt_ids"]) == prompt
    folder = exported(chatty)
    theirs, tokenizer = opened("chat", folder), transformers.AutoTokenizer.from_pretrained(folder)
    assert assert_writes_alike(chatty, theirs, tokenizer, "the sun", chat=True) == "is up"
