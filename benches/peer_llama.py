"""The generation baseline: SmolLM2 in llama.cpp on 2 threads, reading 128 tokens and writing 128.

usage: peer_llama.py FOLDER 16|8   (the bits of a weight; the converted model is kept in FOLDER)

It needs `pip install gguf llama-cpp-python`, which compiles llama.cpp for this processor. The converted model has no
vocabulary, and its rotary rows are not reordered: it costs what the real one costs, and writes nonsense.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import gguf
import llama_cpp

TOKENS = 128


def convert(path: Path, bits: int) -> None:
    import transformers

    model = transformers.AutoModelForCausalLM.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    sizes = {
        "vocab_size": "vocab_size",
        "context_length": "max_position_embeddings",
        "embedding_length": "hidden_size",
        "feed_forward_length": "intermediate_size",
        "block_count": "num_hidden_layers",
        "attention.head_count": "num_attention_heads",
        "attention.head_count_kv": "num_key_value_heads",
    }
    file = gguf.GGUFWriter(path, arch="llama")
    for theirs, ours in sizes.items():
        file.add_uint32(f"llama.{theirs}", getattr(model.config, ours))
    file.add_float32("llama.attention.layer_norm_rms_epsilon", model.config.rms_norm_eps)
    file.add_string("tokenizer.ggml.model", "no_vocab")
    renamed = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, model.config.num_hidden_layers)
    kinds = gguf.GGMLQuantizationType
    for name, weights in model.named_parameters():
        kind = kinds.F32 if weights.ndim == 1 else {16: kinds.F16, 8: kinds.Q8_0}[bits]
        stored = gguf.quantize(weights.detach().float().numpy(), kind)
        file.add_tensor(f"{renamed[name.removesuffix('.weight')]}.weight", stored, raw_dtype=kind)
    for write in (file.write_header_to_file, file.write_kv_data_to_file, file.write_tensors_to_file, file.close):
        write()


def seconds(model: int, batches: list[list[int]]) -> float:
    options = llama_cpp.llama_context_default_params()
    options.n_threads, options.n_threads_batch = 2, 2
    context = llama_cpp.llama_init_from_model(model, options)
    began = time.perf_counter()
    for batch in batches:
        ids = (llama_cpp.llama_token * len(batch))(*batch)
        if llama_cpp.llama_decode(context, llama_cpp.llama_batch_get_one(ids, len(batch))):
            sys.exit("llama.cpp could not decode")
    llama_cpp.llama_synchronize(context)
    took = time.perf_counter() - began
    llama_cpp.llama_free(context)
    return took


def main() -> None:
    bits = int(sys.argv[2])
    path = Path(sys.argv[1]) / f"smollm2-{bits}.gguf"
    if not path.exists():
        convert(path, bits)
    llama_cpp.llama_backend_init()
    model = llama_cpp.llama_model_load_from_file(bytes(path), llama_cpp.llama_model_default_params())
    ids, speeds = list(range(1000, 1000 + TOKENS)), {}
    for key, batches in (("prompt_tokens_per_second", [ids]), ("tokens_per_second", [[one] for one in ids])):
        seconds(model, batches[:8])
        speeds[key] = TOKENS / statistics.median(seconds(model, batches) for _ in range(3))
    print(json.dumps(speeds))


if __name__ == "__main__":
    main()
