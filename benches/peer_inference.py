"""The inference baselines, on 2 threads. Loading is not timed.

usage: peer_inference.py forward TOKENS | PEER SENTENCES_FILE BEAM
PEER is transformers, or the numbers that CTranslate2 works in: float32 or int8.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import ctranslate2
import torch
import transformers

T5 = "google-t5/t5-small"


def forward(tokens: int) -> dict[str, float]:
    model = torch.nn.Transformer(batch_first=True).eval()
    x, x_prime = torch.randn(2, 1, tokens, 512)
    mask, times = model.generate_square_subsequent_mask(tokens), []
    for _ in range(8):
        began = time.perf_counter()
        model(x, x_prime, tgt_mask=mask, tgt_is_causal=True)
        times.append(time.perf_counter() - began)
    return {"milliseconds": 1e3 * statistics.median(times[1:])}


def speed(prompts: list[list[int]], tokens_written: Callable[[list[int]], int]) -> dict[str, float]:
    tokens_written(prompts[0])
    began = time.perf_counter()
    tokens = sum(tokens_written(prompt) for prompt in prompts)
    return {"tokens": tokens, "tokens_per_second": tokens / (time.perf_counter() - began)}


def translate(peer: str, sentences: Path, beam: int) -> dict[str, float]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(T5)
    lines = sentences.read_text(encoding="utf-8").splitlines()
    prompts = [tokenizer(f"translate English to German: {line.strip()}").input_ids for line in lines]
    if peer == "transformers":
        model = transformers.T5ForConditionalGeneration.from_pretrained(T5).eval()
        return speed(
            prompts, lambda ids: len(model.generate(torch.tensor([ids]), num_beams=beam, max_new_tokens=128)[0]) - 1
        )
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(T5).convert(folder, force=True)
        engine = ctranslate2.Translator(folder, compute_type=peer, intra_threads=2)

        def tokens_written(ids: list[int]) -> int:
            batch = [tokenizer.convert_ids_to_tokens(ids)]
            result = engine.translate_batch(batch, beam_size=beam, max_decoding_length=128, return_end_token=True)
            return len(result[0].hypotheses[0])

        return speed(prompts, tokens_written)


if __name__ == "__main__":
    torch.set_num_threads(2)
    with torch.no_grad() if sys.argv[1] in ("float32", "int8") else torch.inference_mode():
        if sys.argv[1] == "forward":
            print(json.dumps(forward(int(sys.argv[2]))))
        else:
            print(json.dumps(translate(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))))
