"""Tiled kernels, each with one bug of the kind that operators really have.

They were written, and their patterns chosen, before the code that names patterns. Each returns its inputs, its output
and the golden.
"""

import numpy as np

KERNELS = {}


def kernel(pattern):
    return lambda function: KERNELS.setdefault(function.__name__, (function, pattern))[0]


def _uniform(chance, shape, dtype=np.float16, low=-1, high=1):
    return chance.uniform(low, high, shape).astype(dtype)


def _stale(chance, shape, dtype=np.float16):
    """Device memory that an earlier task left behind."""
    return chance.normal(0, 3, shape).astype(dtype)


@kernel("tail")
def add_drops_the_last_tile(chance):
    x, y = _uniform(chance, (37, 271)), _uniform(chance, (37, 271))
    out, tile = _stale(chance, x.size), 512
    for start in range(0, x.size // tile * tile, tile):
        out[start : start + tile] = x.ravel()[start : start + tile] + y.ravel()[start : start + tile]
    return [x, y], out.reshape(x.shape), x.astype(np.float32) + y


@kernel("periodic")
def relu_copies_whole_blocks_only(chance):
    x = _uniform(chance, (96, 200))
    out, per_block = np.zeros_like(x), 32 // x.itemsize
    for row in range(len(x)):
        length = x.shape[1] // per_block * per_block
        out[row, :length] = np.maximum(x[row, :length], 0)
    return [x], out, np.maximum(x.astype(np.float32), 0)


@kernel("block")
def mul_races_on_one_core(chance):
    x, y = _uniform(chance, (120, 160)), _uniform(chance, (120, 160))
    out, cores = np.empty(x.size, np.float16), 40
    share = x.size // cores
    for core in range(cores):
        mine = slice(core * share, (core + 1) * share)
        buffered = slice((core - 1) * share, core * share) if core == 7 else mine  # it did not wait for the copy
        out[mine] = x.ravel()[mine] * y.ravel()[buffered]
    return [x, y], out.reshape(x.shape), x.astype(np.float32) * y


@kernel("input_range")
def softplus_exponentiates_in_half(chance):
    x = _uniform(chance, (64, 300), low=-20, high=20)
    out = np.empty_like(x)
    with np.errstate(over="ignore"):
        for start in range(0, len(x), 8):
            out[start : start + 8] = np.log1p(np.exp(x[start : start + 8]))
    return [x], out, np.logaddexp(x.astype(np.float32), 0)


@kernel("scaled")
def mean_divides_by_the_padded_length(chance):
    x = _uniform(chance, (500, 100), np.float32, 0, 4)
    padded = np.zeros((len(x), 128), np.float32)
    padded[:, :100] = x
    out = np.concatenate([padded[start : start + 16].sum(1) / 128 for start in range(0, len(x), 16)])
    return [x], out, x.astype(np.float64).mean(1)


@kernel("transposed")
def matmul_swaps_the_output_strides(chance):
    a, b = _uniform(chance, (48, 64)), _uniform(chance, (64, 80))
    out = np.empty(48 * 80, np.float16)
    for i in range(0, 48, 16):
        for j in range(0, 80, 16):
            tile = a[i : i + 16].astype(np.float32) @ b[:, j : j + 16].astype(np.float32)
            rows, columns = np.mgrid[i : i + 16, j : j + 16]
            out[columns * 48 + rows] = tile
    return [a, b], out.reshape(48, 80), a.astype(np.float32) @ b.astype(np.float32)


@kernel("shifted")
def slice_aligns_its_offset_down(chance):
    x, begin, length = _uniform(chance, 9000, np.float32), 21, 8192
    out, source = np.empty(length, np.float32), begin // 8 * 8
    for start in range(0, length, 1024):
        out[start : start + 1024] = x[source + start : source + start + 1024]
    return [x], out, x[begin : begin + length].astype(np.float64)


@kernel("input_copied")
def abs_copies_out_the_wrong_buffer(chance):
    x = _uniform(chance, (33, 129))
    out = np.empty(x.size, np.float16)
    for start in range(0, x.size, 256):
        loaded = x.ravel()[start : start + 256]
        computed = np.abs(loaded)
        out[start : start + len(computed)] = loaded
    return [x], out.reshape(x.shape), np.abs(x.astype(np.float32))


@kernel("periodic")
def sigmoid_masks_half_of_each_repeat(chance):
    x = _uniform(chance, (7, 11, 130), low=-4, high=4)
    out, buffer = np.empty(x.size, np.float16), _stale(chance, 128)
    for start in range(0, x.size, 128):
        loaded = x.ravel()[start : start + 128].astype(np.float32)
        mask = min(64, len(loaded))  # right for float32; a repeat holds 128 halves
        buffer[:mask] = 1 / (1 + np.exp(-loaded[:mask]))
        out[start : start + 128] = buffer[: len(loaded)]
    return [x], out.reshape(x.shape), 1 / (1 + np.exp(-x.astype(np.float32)))


@kernel("tail")
def less_forgets_the_remainder_of_the_core_split(chance):
    x, y = chance.integers(-9, 9, (2, 23, 97), np.int32)
    out, cores = np.zeros(x.size, bool), 48
    share = x.size // cores
    for core in range(cores):
        mine = slice(core * share, (core + 1) * share)
        out[mine] = x.ravel()[mine] < y.ravel()[mine]
    return [x, y], out.reshape(x.shape), x < y
