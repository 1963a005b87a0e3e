"""The solutions in NumPy. Each exercise's formula and shapes are above its Rust solution, in this folder."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Matrix = np.ndarray


class Head(NamedTuple):
    w_q: Matrix
    w_k: Matrix
    w_v: Matrix


def project(w: Matrix, x: Matrix) -> Matrix:
    return w @ x


def softmax(scores: Matrix) -> Matrix:
    largest = scores.max(axis=0, keepdims=True)
    e = np.exp(scores - largest)
    return e / e.sum(axis=0, keepdims=True)


def alpha(k: Matrix, q: Matrix) -> Matrix:
    return softmax(k.T @ q)


def context(v: Matrix, alpha: Matrix) -> Matrix:
    return v @ alpha


def attention(head: Head, x: Matrix, x_prime: Matrix) -> Matrix:
    k = project(head.w_k, x)
    v = project(head.w_v, x)
    q = project(head.w_q, x_prime)
    return context(v, alpha(k, q))


def multi_head(heads: list[Head], x: Matrix, x_prime: Matrix) -> Matrix:
    outputs = [attention(head, x, x_prime) for head in heads]
    return np.vstack(outputs)


def dense(w_u: Matrix, c: Matrix) -> Matrix:
    return np.maximum(project(w_u, c), 0)


def encoder_block(heads: list[Head], w_u: Matrix, x: Matrix) -> Matrix:
    return dense(w_u, multi_head(heads, x, x))


def decoder_block(own: list[Head], cross: list[Head], w_u: Matrix, u: Matrix, x_prime: Matrix) -> Matrix:
    c = multi_head(own, x_prime, x_prime)
    z = multi_head(cross, u, c)
    return dense(w_u, z)


def scaled_scores(k: Matrix, q: Matrix) -> Matrix:
    return k.T @ q / np.sqrt(k.shape[0])


def positions(d: int, m: int) -> Matrix:
    row, p = np.indices((d, m))
    angle = p / 10000 ** (row // 2 * 2 / d)
    return np.where(row % 2 == 0, np.sin(angle), np.cos(angle))


def causal_weights(scores: Matrix) -> Matrix:
    i, j = np.indices(scores.shape)
    masked = np.where(i > j, -np.inf, scores)
    return softmax(masked)


def layer_norm(x: Matrix, gain: Matrix, bias: Matrix) -> Matrix:
    centred = x - x.mean(axis=0, keepdims=True)
    variance = (centred**2).sum(axis=0, keepdims=True) / x.shape[0]
    return centred / np.sqrt(variance + 1e-5) * gain + bias


def residual(layer: Callable[[Matrix], Matrix], x: Matrix, gain: Matrix, bias: Matrix) -> Matrix:
    return layer_norm(x + layer(x), gain, bias)


def softmax_backward(alpha: Matrix, d_alpha: Matrix) -> Matrix:
    average = (alpha * d_alpha).sum(axis=0, keepdims=True)
    return alpha * (d_alpha - average)


def attention_backward(k: Matrix, v: Matrix, q: Matrix, d_c: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    weights = softmax(scaled_scores(k, q))
    d_scores = softmax_backward(weights, v.T @ d_c)
    d_dots = d_scores / np.sqrt(k.shape[0])
    return q @ d_dots.T, d_c @ weights.T, k @ d_dots


def greedy(model: Callable[[list[int]], Matrix], start: int, end: int, limit: int) -> list[int]:
    tokens = [start]
    for _ in range(limit):
        last = model(tokens)[:, -1]
        best = int(last.argmax())
        if best == end:
            break
        tokens.append(best)
    return tokens[1:]


def merge_step(ids: list[int], new_id: int) -> list[int]:
    pairs = [tuple(ids[at : at + 2]) for at in range(len(ids) - 1)]
    count = Counter(pairs)
    best = min(pairs, key=lambda pair: (-count[pair], pair), default=None)
    merged, at = [], 0
    while at < len(ids):
        found = tuple(ids[at : at + 2]) == best
        merged.append(new_id if found else ids[at])
        at += 2 if found else 1
    return merged


def top_p(logits: Matrix, temperature: float, p: float) -> Matrix:
    kept = softmax(logits / temperature)
    for column in kept.T:
        before = 0.0
        for i in np.argsort(-column, kind="stable"):
            own = column[i]
            column[i] = own if before < p else 0
            before += own
    return kept / kept.sum(axis=0, keepdims=True)


def rotary(x: Matrix, start: int, base: float) -> Matrix:
    d_k, turned = x.shape[0], x.copy()
    for j in range(x.shape[1]):
        for r in range(d_k // 2):
            angle = (start + j) / base ** (2 * r / d_k)
            a, b = (r, j), (r + d_k // 2, j)
            turned[a] = x[a] * np.cos(angle) - x[b] * np.sin(angle)
            turned[b] = x[a] * np.sin(angle) + x[b] * np.cos(angle)
    return turned


def cached_step(head: Head, kept_k: Matrix, kept_v: Matrix, x: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    k = np.hstack([kept_k, project(head.w_k, x)])
    v = np.hstack([kept_v, project(head.w_v, x)])
    q = project(head.w_q, x)
    c = context(v, softmax(scaled_scores(k, q)))
    return k, v, c


def gpt_block(heads: list[Head], w_u: Matrix, gains: Matrix, biases: Matrix, x: Matrix) -> Matrix:
    def norm(x: Matrix, n: int) -> Matrix:
        return layer_norm(x, gains[:, [n]], biases[:, [n]])

    def attend(head: Head, x: Matrix) -> Matrix:
        q, k, v = project(head.w_q, x), project(head.w_k, x), project(head.w_v, x)
        return context(v, causal_weights(scaled_scores(k, q)))

    c = x + np.vstack([attend(head, norm(x, 0)) for head in heads])
    return c + dense(w_u, norm(c, 1))


def classify(w_head: Matrix, b: Matrix, u: Matrix) -> Matrix:
    cls = u[:, [0]]
    return softmax(project(w_head, cls) + b)


def answer_loss(logits: Matrix, ids: list[int], start: int) -> float:
    p = softmax(logits)
    answer = range(start, len(ids))
    total = sum(-np.log(p[ids[at], at - 1]) for at in answer)
    return total / len(answer)


def lora(w: Matrix, a: Matrix, b: Matrix, s: float, x: Matrix) -> Matrix:
    change = b @ (a @ x)
    return w @ x + s * change


def lora_backward(a: Matrix, b: Matrix, s: float, x: Matrix, d_y: Matrix) -> tuple[Matrix, Matrix]:
    d_change = s * d_y
    d_b = d_change @ (a @ x).T
    d_a = b.T @ d_change @ x.T
    return d_a, d_b


def dpo_loss(better: float, worse: float, ref_better: float, ref_worse: float, beta: float) -> float:
    margin = beta * ((better - ref_better) - (worse - ref_worse))
    return np.logaddexp(0, -margin)


def one_pass_step(top: Matrix, total: Matrix, sum: Matrix, s: Matrix, v: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    new_top = np.maximum(top, s)
    shrink = np.exp(top - new_top)
    weight = np.exp(s - new_top)
    total, sum = shrink * total, shrink * sum
    return new_top, total + weight, sum + weight * v


def quantise(w: Matrix, bits: int) -> Matrix:
    levels = 2 ** (bits - 1) - 1
    largest = np.abs(w).max(axis=1, keepdims=True)
    step = np.where(largest > 0, largest / levels, 1)
    return np.round(w / step) * step


def mixture(w_r: Matrix, w_u: Matrix, c: Matrix) -> Matrix:
    g, w = softmax(project(w_r, c)), np.split(w_u, len(w_r))
    columns = []
    for j in range(c.shape[1]):
        e = g[:, j].argmax()
        columns.append(g[e, j] * dense(w[e], c[:, [j]]))
    return np.hstack(columns)
