"""The shipped phrasebook model, put together from the student's functions, as in templates/finale.rs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from values import argument, written

HEADS = 4
BLOCKS = 2
# Matrices in an attention layer and in a dense layer, each with its norm's two.
ATTENTION = 10
DENSE = 6


def translate(f: SimpleNamespace, inputs: Iterator[np.ndarray]) -> str:
    """The translation's ids, then every cross-attention head's weights."""
    start, end, source = (argument(kind, inputs) for kind in ("usize", "usize", "&[usize]"))
    source_table, target_table, *stacks = inputs
    cut = BLOCKS * (ATTENTION + DENSE) + 2
    encoder, decoder = stacks[:cut], stacks[cut:]

    def embed(table: np.ndarray, ids: list[int]) -> Any:
        return table[:, ids] * np.sqrt(len(table)) + f.positions(len(table), len(ids))

    def attend(w: list[np.ndarray], u: Any, x: Any, weigh: Callable[[Any], Any]) -> tuple[Any, list[Any]]:
        normed = f.layer_norm(x, w[8], w[9])
        seen = normed if u is None else u
        q, k, v = (np.vsplit(f.project(w[at], y) + w[at + 1], HEADS) for at, y in [(0, normed), (2, seen), (4, seen)])
        alphas = [np.asarray(weigh(f.scaled_scores(k[head], q[head]))) for head in range(HEADS)]
        c = np.vstack([f.context(v[head], alphas[head]) for head in range(HEADS)])
        return x + f.project(w[6], c) + w[7], alphas

    def think(w: list[np.ndarray], x: Any) -> Any:
        # The student's dense layer has no bias; one more row of ones gives it one.
        with_ones = np.vstack([f.layer_norm(x, w[4], w[5]), np.ones(x.shape[1])])
        return x + f.project(w[2], f.dense(np.hstack(w[:2]), with_ones)) + w[3]

    u = embed(source_table, source)
    for block in range(BLOCKS):
        w = encoder[block * (ATTENTION + DENSE) :]
        u = think(w[ATTENTION:], attend(w, None, u, f.softmax)[0])
    u = f.layer_norm(u, *encoder[-2:])

    def decode(target: list[int]) -> tuple[Any, list[Any]]:
        x, every = embed(target_table, list(target)), []
        for block in range(BLOCKS):
            w = decoder[block * (2 * ATTENTION + DENSE) :]
            z, alphas = attend(w[ATTENTION:], u, attend(w, None, x, f.causal_weights)[0], f.softmax)
            x = think(w[2 * ATTENTION :], z)
            every += alphas
        return f.softmax(f.project(target_table.T, f.layer_norm(x, *decoder[-2:]))), every

    ids = [int(each) for each in f.greedy(lambda target: decode(target)[0], start, end, 30)]
    return ";".join([written(ids, "Vec<usize>"), *(written(each, "Matrix") for each in decode([start, *ids])[1])])
