"""The model `tiny` of ai.model, from the arrays that the test has saved."""

import ctypes
import sys

import numpy as np

LAYERS, HIDDEN, HEADS, KV_HEADS, FEED_FORWARD, VOCABULARY = 3, 96, 6, 2, 160, 250
EPSILON, ROPE_BASE = 1e-5, 500000.0


def levels(prefix, kind):
    """By block, less the zero point."""
    raw = np.fromfile(prefix + "weights", "u1").astype(int)
    return (raw - 128 if kind == "q8" else np.stack([raw & 15, raw >> 4], 1) - 8).reshape(-1, 32)


def matrix(prefix, kind, columns):
    if kind == "fp16":
        return np.fromfile(prefix + "weights", "f2").astype(float).reshape(-1, columns)
    return (levels(prefix, kind) * np.fromfile(prefix + "scales", "f2").astype(float)[:, None]).reshape(-1, columns)


def check_step(kind, token):
    gains = iter(np.fromfile("gains", "f4").reshape(-1, HIDDEN))
    embedding = matrix("embedding_", kind, HIDDEN)
    x = embedding[int(token)]

    def normed():
        return x / np.sqrt(np.mean(x**2) + EPSILON) * next(gains)

    for layer in (f"layer{i}_" for i in range(LAYERS)):
        keys, values = (np.fromfile(layer + name, "f2").reshape(KV_HEADS, -1, 128) for name in ("keys", "values"))
        heads = (matrix(layer + "qkv_", kind, HIDDEN) @ normed()).reshape(-1, 128)
        heads[:-KV_HEADS].view(complex)[:] *= np.exp(1j * keys.shape[1] / ROPE_BASE ** (np.arange(64) / 64))
        q, k, v = np.split(heads, [HEADS, HEADS + KV_HEADS])
        keys, values = (np.concatenate([old, new.astype("f2")[:, None]], 1).astype(float).repeat(HEADS // KV_HEADS, 0)
                        for old, new in ((keys, k), (values, v)))
        p = np.exp(np.einsum("hd,htd->ht", q, keys) / 128**0.5)
        attended = np.einsum("ht,htd->hd", p / p.sum(1, keepdims=True), values)
        x = x + matrix(layer + "output_", kind, HEADS * 128) @ attended.ravel()
        gate, up = (matrix(layer + "gate_up_", kind, HIDDEN) @ normed()).reshape(-1, 2).T
        x = x + matrix(layer + "down_", kind, FEED_FORWARD) @ (gate / (1 + np.exp(-gate)) * up)
    want = embedding @ normed()
    assert 0.5 < want.std() < 2
    assert np.allclose(np.fromfile("logits"), want, rtol=0, atol=1e-12)


def ggml_rows(prefix, kind, columns):
    """In ggml a block is its scale and then its levels. A byte of Q4_0 holds the levels i and i + 16."""
    if kind == "fp16":
        return np.fromfile(prefix + "weights", "f2").reshape(-1, columns)
    own = levels(prefix, kind)
    packed = own.astype("i1").view("u1") if kind == "q8" else (own[:, :16] + 8 | own[:, 16:] + 8 << 4).astype("u1")
    blocks = np.hstack([np.fromfile(prefix + "scales", "u1").reshape(-1, 2), packed])
    return blocks.reshape(-1, columns // 32 * blocks.shape[1])


def write_gguf(path, kind, rope_base):
    import gguf

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("none")
    for key, value in dict(vocab_size=VOCABULARY, context_length=512, block_count=LAYERS, embedding_length=HIDDEN,
                           feed_forward_length=FEED_FORWARD, head_count=HEADS, head_count_kv=KV_HEADS, key_length=128,
                           value_length=128, rope_dimension_count=128, rope_freq_base=rope_base,
                           layer_norm_rms_eps=EPSILON).items():
        getattr(writer, "add_" + key)(value)

    gains = np.fromfile("gains", "f4").reshape(-1, HIDDEN)
    norms, matrices = {"output_norm": gains[-1]}, {"token_embd": ggml_rows("embedding_", kind, HIDDEN)}
    for i in range(LAYERS):
        norms |= {f"blk.{i}.attn_norm": gains[2 * i], f"blk.{i}.ffn_norm": gains[2 * i + 1]}
        q, k, v = np.split(ggml_rows(f"layer{i}_qkv_", kind, HIDDEN), [HEADS * 128, (HEADS + KV_HEADS) * 128])
        gate_up = ggml_rows(f"layer{i}_gate_up_", kind, HIDDEN)
        own = dict(attn_q=q, attn_k=k, attn_v=v, attn_output=ggml_rows(f"layer{i}_output_", kind, HEADS * 128),
                   ffn_gate=gate_up[0::2], ffn_up=gate_up[1::2],
                   ffn_down=ggml_rows(f"layer{i}_down_", kind, FEED_FORWARD))
        matrices |= {f"blk.{i}.{name}": rows for name, rows in own.items()}
    for name, row in norms.items():
        writer.add_tensor(name + ".weight", row)
    quantised = dict(q4=gguf.GGMLQuantizationType.Q4_0, q8=gguf.GGMLQuantizationType.Q8_0).get(kind)
    for name, rows in matrices.items():
        writer.add_tensor(name + ".weight", np.ascontiguousarray(rows), raw_dtype=quantised)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


class Opaque(ctypes.Structure):
    """Room for any of the structs that llama.h passes by value, which are only handed back."""
    _fields_ = [("bytes", ctypes.c_uint64 * 128)]


def llama_logits(path, prompt):
    llama = ctypes.CDLL(sys.prefix + "/lib/libllama.so")

    def call(name, result, *arguments):
        function = getattr(llama, "llama_" + name)
        function.restype = result
        return function(*arguments)

    call("backend_init", None)
    model = call("model_load_from_file", ctypes.c_void_p, path.encode(), call("model_default_params", Opaque))
    assert model
    context = ctypes.c_void_p(
        call("init_from_model", ctypes.c_void_p, ctypes.c_void_p(model), call("context_default_params", Opaque)))
    logits = []
    for token in map(ctypes.c_int32, prompt):
        assert call("decode", ctypes.c_int32, context, call("batch_get_one", Opaque, ctypes.byref(token), 1)) == 0
        logits.append(call("get_logits", ctypes.POINTER(ctypes.c_float), context)[:VOCABULARY])
    return np.array(logits)


def check_llama_cpp(kind):
    """llama.cpp rounds activations to halves for weights in fp16, and to 8 bits for the others."""
    def rms_error(rope_base):
        write_gguf(f"{rope_base}.gguf", kind, rope_base)
        theirs = llama_logits(f"{rope_base}.gguf", np.fromfile("prompt", "u4").tolist())
        return np.sqrt(np.mean((theirs.ravel() - np.fromfile("logits"))**2))

    errors = rms_error(ROPE_BASE), rms_error(10000.0)
    assert errors[0] < (2**-8 if kind == "fp16" else 2**-5) < errors[1], errors
