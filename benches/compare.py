"""Runs this project and its peers in turn, on the same work and 2 threads, and prints medians and ratios.

It needs tests/peers/requirements.txt, GNU time, what peer_llama.py names, and an otherwise idle machine.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

HERE = Path(__file__).parent
BINARY = HERE.parent / "target/release/transformer-steps"
WORK = ["cargo", "bench", "--quiet", "--manifest-path", HERE.parent / "Cargo.toml", "--bench", "work", "--"]
INFERENCE = [sys.executable, HERE / "peer_inference.py"]
PARTS = ["forward", "t5", "smollm2", "long", "training", "gpt", "busy", "scaling", "loss", "bleu", "answers", "labels"]
# What keeps each engine from AVX-512. llama.cpp is told when it is compiled.
AVX2 = {
    "TRANSFORMER_STEPS_NO_AVX512": "1",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "CT2_FORCE_CPU_ISA": "AVX2",
}
Figures = dict[str, float]
Run = Callable[[], Figures]


def output(*command: object, text: str = "") -> str:
    done = subprocess.run([str(word) for word in command], input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def figures(*command: object) -> Run:
    return lambda: json.loads(output(*command))


def row(work: str, ours: list[float], peer: str, theirs: list[float]) -> None:
    ratios = [own / other for own, other in zip(ours, theirs, strict=True)]
    own, other, ratio = map(statistics.median, (ours, theirs, ratios))
    spread = f" ({min(ratios):.2f} to {max(ratios):.2f})" if len(ratios) > 1 else ""
    print(f"| {work} | {own:.5g} | {peer} {other:.5g} | {ratio:.2f}{spread} |", flush=True)


class Bench:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.rounds, self.scratch = arguments.rounds, scratch
        self.pairs, self.text = (
            [folder / "train.txt", folder / "dev.txt"] for folder in (arguments.pairs, arguments.text)
        )
        self.news, self.model = self.first_lines(arguments.news, 30), scratch / "model"
        self.train = [BINARY, "train", "--out", self.model, "--overwrite", "--json"]
        self.peer_train = [sys.executable, HERE / "peer_train.py"]
        self.peer_tune = [sys.executable, HERE / "peer_tune.py"]
        self.instructions = [arguments.instructions / name for name in ("train.json", "dev.json")]
        self.reviews = [arguments.reviews / name for name in ("train.tsv", "dev.tsv")]

    def in_turn(self, works: dict[str, str], ours: Run, peers: dict[str, Run]) -> list[Figures]:
        """`works` gives the title of each figure's rows. Returns our own figures."""
        turns = [(ours(), {name: peer() for name, peer in peers.items()}) for _ in range(self.rounds)]
        for key, work in works.items():
            for name in peers:
                row(work, [own[key] for own, _ in turns], name, [theirs[name][key] for _, theirs in turns])
        return [own for own, _ in turns]

    def forward(self) -> None:
        for tokens in (32, 128, 512):
            ours, torch = (figures(*program, "forward", tokens) for program in (WORK, INFERENCE))
            self.in_turn({"milliseconds": f"forward, {tokens} tokens, ms"}, ours, {"PyTorch": torch})

    def t5(self) -> None:
        engines = {"CTranslate2 8-bit": "int8", "CTranslate2": "float32", "transformers": "transformers"}
        for beam in (1, 4):
            peers = {name: figures(*INFERENCE, engine, self.news, beam) for name, engine in engines.items()}
            ours = figures(*WORK, "t5", self.news, beam)
            self.in_turn({"tokens_per_second": f"t5-small, beam {beam}, tokens/s"}, ours, peers)

    def smollm2(self) -> None:
        llama = partial(figures, sys.executable, HERE / "peer_llama.py", self.scratch)
        works = {
            "tokens_per_second": "SmolLM2, writing, tokens/s",
            "prompt_tokens_per_second": "SmolLM2, reading, tokens/s",
        }
        peers = {f"llama.cpp {bits}-bit": llama(bits) for bits in (16, 8)}
        ours = self.in_turn(works, figures(*WORK, "smollm2"), peers)
        speeds, limits = ([turn[key] for turn in ours] for key in ("tokens_per_second", "limit"))
        row(works["tokens_per_second"], speeds, "only fetching its weights", limits)

    def long(self) -> None:
        runs = [figures(*WORK, "long")() for _ in range(self.rounds)]
        row("SmolLM2, token 1,000, ms", [run["late"] for run in runs], "token 10", [run["early"] for run in runs])

    def first_lines(self, path: Path, count: int) -> Path:
        copy = self.scratch / f"first-{path.parent.name}-{path.name}"
        copy.write_text("".join(path.read_text("utf-8").splitlines(True)[:count]), "utf-8")
        return copy

    def training(self) -> None:
        # Our clock counts ten looks at the held-out examples, and PyTorch's none. So a short run holds out few.
        train, dev = self.pairs[0], self.first_lines(self.pairs[1], 20)
        ours = figures(*self.train, train, "--dev", dev, "--reverse", "--minutes", 0.25, "--threads", 2)
        torch = figures(*self.peer_train, train, dev, 0.25)
        self.in_turn({"target_tokens_per_second": "training the translator, tokens/s"}, ours, {"PyTorch": torch})

    def both_gpts(self, dev: Path, minutes: float) -> tuple[Run, Run]:
        ours = figures(
            *self.train, self.text[0], "--dev", dev, "--language-model", "--minutes", minutes, "--threads", 2
        )
        return ours, figures(sys.executable, HERE / "peer_gpt.py", self.text[0], dev, minutes)

    def gpt(self) -> None:
        ours, torch = self.both_gpts(self.first_lines(self.text[1], 20), 0.25)
        self.in_turn({"target_tokens_per_second": "training the GPT, tokens/s"}, ours, {"PyTorch": torch})

    def busy(self) -> None:
        """Another program keeps a core busy. The rest are idle, so this is meant for a machine of two."""
        pairs, text = ([files[0], "--dev", self.first_lines(files[1], 20)] for files in (self.pairs, self.text))
        train = [*self.train, "--minutes", 0.1]
        works: list[tuple[str, str, list[object]]] = [
            ("SmolLM2 writing", "tokens_per_second", [*WORK, "writing"]),
            ("training the translator", "target_tokens_per_second", [*train, *pairs, "--reverse", "--threads"]),
            ("training the GPT", "target_tokens_per_second", [*train, *text, "--language-model", "--threads"]),
        ]
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
            try:
                for work, key, command in works:
                    title = f"{work} beside a busy core, tokens/s"
                    self.in_turn({key: title}, figures(*command, 2), {"one thread": figures(*command, 1)})
            finally:
                other.kill()

    def loss(self) -> None:
        ours, torch = self.both_gpts(self.text[1], 3)
        row("the GPT's held-out loss after 3 minutes", [ours()["dev_loss"]], "PyTorch", [torch()["dev_loss"]])

    def measured(self, *command: object) -> Figures:
        said = output("/usr/bin/time", "-f", "%e %M", "-o", self.scratch / "time", *command)
        seconds, kilobytes = map(float, (self.scratch / "time").read_text().split())
        return {"s": seconds, "MB": kilobytes * 1024 / 1e6, **(json.loads(said) if said.startswith("{") else {})}

    def scaling(self) -> None:
        small, large = self.scratch / "small.tsv", self.scratch / "large.tsv"
        small.write_bytes(self.pairs[0].read_bytes() * 2)
        large.write_bytes(self.pairs[0].read_bytes() * 20)
        once, tenfold = (partial(self.measured, BINARY, "corpus", path) for path in (small, large))
        self.in_turn({unit: f"reading 10 times the corpus, {unit}" for unit in ("s", "MB")}, tenfold, {"once": once})

    def our_bleu(self, *setting: str) -> float:
        train = [*self.train, self.pairs[0], "--reverse", "--minutes", 3, "--threads", 2]
        peak = self.measured("env", *setting, *train)["MB"]
        print(f"| training for 3 minutes, peak MB | {peak:.0f} | | |", flush=True)
        pairs = [line.split("\t") for line in self.pairs[1].read_text("utf-8").splitlines()]
        written, right = self.scratch / "written.txt", self.scratch / "right.txt"
        sources = "\n".join(pair[1] for pair in pairs)
        written.write_text(output(BINARY, "translate", "--model", self.model, text=sources), "utf-8")
        right.write_text("\n".join(pair[0] for pair in pairs), "utf-8")
        return figures(BINARY, "score", written, right, "--lowercase", "--json")()["bleu"]

    def bleu(self) -> None:
        """PyTorch's ten minutes are run once, for all our turns with AVX2 alone and with the widest instructions."""
        torch = [figures(*self.peer_train, *self.pairs, 10)()["bleu"]] * self.rounds
        for title, setting in {"": [], ", AVX2": ["TRANSFORMER_STEPS_NO_AVX512=1"]}.items():
            row(f"BLEU after 3 minutes{title}", [self.our_bleu(*setting) for _ in torch], "PyTorch after 10", torch)

    def tuned(self, files: list[Path], *flags: object) -> Run:
        return partial(self.measured, *self.train, files[0], "--dev", files[1], "--threads", 2, *flags)

    def answers(self) -> None:
        ours = self.tuned(self.instructions, "--chat", "--from", "SmolLM2-135M-Instruct", "--epochs", 1)
        names = {"tokens_per_second": "tokens/s", "MB": "peak MB", "dev_loss": "held-out loss"}
        works = {key: f"SmolLM2 with LoRA, one epoch, {name}" for key, name in names.items()}
        self.in_turn(works, ours, {"peft": partial(self.measured, *self.peer_tune, "chat", *self.instructions, 8)})

    def labels(self) -> None:
        ours = self.tuned(self.reviews, "--classifier", "--from", "bert-base-uncased", "--minutes", 3)
        peer = partial(partial, self.measured, *self.peer_tune, "classifier", *self.reviews)
        names = {"dev_accuracy": "held-out accuracy", "tokens_per_second": "tokens/s", "MB": "peak MB"}
        works = {key: f"BERT on SST-2, 3 minutes, {name}" for key, name in names.items()}
        self.in_turn(works, ours, {"peft": peer(8), "PyTorch, every weight": peer(0)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="a folder with train.txt and dev.txt: English<TAB>Chinese pairs")
    parser.add_argument("text", type=Path, help="a folder with train.txt and dev.txt: text for the language model")
    parser.add_argument("news", type=Path, help="English sentences; the first 30 are translated")
    parser.add_argument("instructions", type=Path, help="a folder with train.json and dev.json, as Alpaca has them")
    parser.add_argument("reviews", type=Path, help="a folder with train.tsv and dev.tsv: 0 or 1, a tab and a sentence")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--avx2", action="store_true", help="keep every engine from using AVX-512")
    arguments = parser.parse_args()
    if arguments.avx2:
        os.environ.update(AVX2)
    output("cargo", "build", "--release", "--manifest-path", HERE.parent / "Cargo.toml")
    print("| work | ours | beside | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.only:
            getattr(Bench(arguments, Path(scratch)), part)()


if __name__ == "__main__":
    main()
