"""Runs this project and its peers in turn, on the same work and 2 threads, and prints medians and ratios.

It needs tests/peers/requirements.txt and GNU time, and an otherwise idle machine.
"""

import argparse
import json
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
PARTS = ["forward", "t5", "training", "scaling", "bleu"]


def output(*command: object, text: str = "") -> str:
    done = subprocess.run([str(word) for word in command], input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def figure(key: str, *command: object) -> Callable[[], float]:
    return lambda: float(json.loads(output(*command))[key])


def row(work: str, rounds: int, ours: Callable[[], float], *peers: tuple[str, Callable[[], float]]) -> None:
    runs = [[ours(), *(peer() for _, peer in peers)] for _ in range(rounds)]
    own, *theirs = map(statistics.median, zip(*runs, strict=True))
    for (name, _), other in zip(peers, theirs, strict=True):
        print(f"| {work} | {own:.5g} | {name} {other:.5g} | {own / other:.2f} |", flush=True)


class Bench:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.train, self.dev, self.rounds, self.scratch = arguments.train, arguments.dev, arguments.rounds, scratch
        self.news = scratch / "news.txt"
        self.news.write_text("".join(arguments.news.read_text("utf-8").splitlines(True)[:30]), "utf-8")
        self.training_command = [BINARY, "train", self.train, "--reverse", "--out", scratch, "--overwrite", "--json"]
        self.peer_command = [sys.executable, HERE / "peer_train.py", self.train, self.dev]

    def forward(self) -> None:
        for tokens in (32, 128, 512):
            ours, torch = (figure("milliseconds", *program, "forward", tokens) for program in (WORK, INFERENCE))
            row(f"forward, {tokens} tokens, ms", self.rounds, ours, ("PyTorch", torch))

    def t5(self) -> None:
        for beam in (1, 4):
            speed = partial(figure, "tokens_per_second")
            peers = [(name, speed(*INFERENCE, name, self.news, beam)) for name in ("ctranslate2", "transformers")]
            row(f"t5-small, beam {beam}, tokens/s", self.rounds, speed(*WORK, "t5", self.news, beam), *peers)

    def training(self) -> None:
        speed = partial(figure, "target_tokens_per_second")
        size = ["--width", 128, "--heads", 4, "--blocks", 2, "--hidden", 512, "--batch", 128, "--minutes", 0.25]
        two, one = (speed(*self.training_command, *size, "--threads", threads) for threads in (2, 1))
        row("training, tokens/s", self.rounds, two, ("PyTorch", speed(*self.peer_command, 0.25)), ("one thread", one))

    def measured(self, what: str, *command: object) -> float:
        """`what` is a format of GNU time: %e for seconds, %M for peak kilobytes."""
        output("/usr/bin/time", "-f", what, "-o", self.scratch / "time", *command)
        return float((self.scratch / "time").read_text())

    def scaling(self) -> None:
        small, large = self.scratch / "small.tsv", self.scratch / "large.tsv"
        small.write_bytes(self.train.read_bytes() * 2)
        large.write_bytes(self.train.read_bytes() * 20)
        for unit, what in (("s", "%e"), ("KB", "%M")):
            once, tenfold = (partial(self.measured, what, BINARY, "corpus", path) for path in (small, large))
            row(f"reading 10 times the corpus, {unit}", self.rounds, tenfold, ("once", once))
        cost = json.loads(output(*WORK, "long"))
        row("t5-small, token 200, ms", 1, lambda: float(cost["late"]), ("token 10", lambda: float(cost["early"])))

    def bleu(self) -> None:
        def ours() -> float:
            peak = self.measured("%M", *self.training_command, "--minutes", 10, "--threads", 2)
            print(f"| training for 10 minutes, peak MB | {peak * 1024 / 1e6:.0f} | | |")
            pairs = [line.split("\t") for line in self.dev.read_text("utf-8").splitlines()]
            written, right = self.scratch / "written.txt", self.scratch / "right.txt"
            sources = "\n".join(pair[1] for pair in pairs)
            written.write_text(output(BINARY, "translate", "--model", self.scratch, text=sources), "utf-8")
            right.write_text("\n".join(pair[0] for pair in pairs), "utf-8")
            return figure("bleu", BINARY, "score", written, right, "--lowercase", "--json")()

        row("BLEU after 10 minutes", 1, ours, ("PyTorch", figure("bleu", *self.peer_command, 10)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="English<TAB>Chinese pairs to train on")
    parser.add_argument("dev", type=Path, help="other pairs, to score on")
    parser.add_argument("news", type=Path, help="English sentences; the first 30 are translated")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    output("cargo", "build", "--release", "--manifest-path", HERE.parent / "Cargo.toml")
    print("| work | ours | beside | ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.only:
            getattr(Bench(arguments, Path(scratch)), part)()


if __name__ == "__main__":
    main()
