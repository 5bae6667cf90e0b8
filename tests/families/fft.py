import numpy as np

from dumps import arrays, folders


def check_reference():
    for n in 10, 21:
        transforms = {"forward_kind=c2c": np.fft.fft2,
                      "forward_kind=r2c": np.fft.rfft2,
                      "inverse_kind=c2c": lambda x: n * n * np.fft.ifft2(x),
                      "inverse_kind=r2c": lambda x: n * n * np.fft.irfft2(x, (n, n))}
        for case, transform in transforms.items():
            [folder] = folders(f"dump/*{case}_n={n}*")
            before, after = (array @ [1, 1j] if array.ndim == 3 else array for array in arrays(folder, "from", "to"))
            assert abs(transform(before) - after).max() < 1e-13, (case, n)


def check_primes():
    """The bound is the manual's. Inputs of TF32's precision miss that of fp32, and those of fp32 that of fp64."""
    for n in 17, 4099, 65537:
        for kind, lower in ("fp32", np.float16), ("fp64", np.float32):
            [folder] = folders(f"dump/*n={n}_*type={kind}*")
            before, after = arrays(folder, "from", "to")
            bound = 16 * np.finfo(before.dtype).eps * np.sqrt(n / 3 * (np.log2(n) + 1))
            exact, rounded = (np.fft.fft(x.astype(np.float64) @ [1, 1j]) for x in (before, before.astype(lower)))
            assert abs(after @ [1, 1j] - exact).max() < bound, (n, kind)
            assert abs(rounded - exact).max() > 4 * bound, (n, kind)
