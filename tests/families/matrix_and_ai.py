import numpy as np
from scipy.special import softmax


def load(name, dtype, *shape):
    return np.fromfile(name, dtype).astype(float).reshape(shape)


def same_halves(name, want):
    return (load(name, "f2", *want.shape) == want.astype("f2")).all()


def operand(name, kind):
    if kind == "bf16":
        return (np.fromfile(name, "u2").astype("u4") << 16).view("f4").astype(float)
    if kind == "fp8":
        bits = np.fromfile(name, "u1").astype(int)
        exponent, fraction = bits >> 3 & 15, (bits & 7) / 8
        return (-1) ** (bits >> 7) * np.where(exponent > 0, (1 + fraction) * 2.0 ** (exponent - 7), fraction / 64)
    return load(name, dict(fp16="f2", tf32="f4", fp64="f8", int8="i1")[kind], -1)


def check_matrix_products():
    for kind in "fp16", "bf16", "tf32", "fp64", "int8", "fp8":
        a, b = (operand(kind + suffix, kind).reshape(-1, 80)[:, :75] for suffix in (".a", ".b"))
        c = load(kind + ".c", dict(fp64="f8", int8="i4").get(kind, "f4"), 200, 67)
        assert np.allclose(c, 3 * a @ b.T, rtol=dict(fp64=0, int8=0).get(kind, 2**-24), atol=1e-13), kind


def check_gemv():
    matrix, x, scales = load("matrix", "f2", 5, 96), load("x", "f2", 96), load("scales", "f2", 5, 3).repeat(32, 1)
    raw = np.fromfile("matrix", "u1").astype(int)
    q8 = raw[:480].reshape(5, 96) - 128
    q4 = np.stack([raw[:240] & 15, raw[:240] >> 4], 1).reshape(5, 96) - 8
    for name, weights in ("y16", matrix), ("y8", q8 * scales), ("y4", q4 * scales):
        assert np.allclose(load(name, "f8", 5), weights @ x, rtol=0, atol=1e-12), name


def check_softmax_and_rmsnorm():
    rows, x = load("matrix", "f2", 5, 96)[:, :91], load("x", "f2", 96)[:91]
    padding = ((0, 0), (0, 5))
    assert same_halves("softmax", np.pad(softmax(rows, 1), padding))
    assert same_halves("rmsnorm", np.pad(rows / np.sqrt((rows**2).mean(1, keepdims=True) + 0.25) * x, padding))


def check_dot_products():
    words = np.fromfile("words", "i4").reshape(5, 256)
    for i in list(range(4)) * 9:
        products = words[(i + 2) % 4].view("i1").astype("i4") * words[4].view("i1")
        words[i] += products.reshape(256, 4).sum(1, dtype="i4")
    assert (words[:4].sum(0, dtype="i4") == np.fromfile("sums", "i4")).all()


def check_attention():
    k, v = (load(name, "f2", 2, 37, 128).repeat(4, 0) for name in "kv")
    for queries in 1, 37:
        scores = load(f"q{queries}", "f2", 8, queries, 128) @ k.transpose(0, 2, 1) / 128**0.5
        seen = np.tri(queries, 37, 37 - queries, dtype=bool)
        assert same_halves(f"out{queries}", softmax(np.where(seen, scores, -np.inf), 2) @ v)
