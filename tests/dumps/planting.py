"""Plants defects of known patterns in correct outputs: `python -m tests.dumps.planting [SEED [EACH]]` scores them."""

import math
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from analyzer.api import analyze
from tests.dumps.writing import MIXED, Dumped, write_run

SHAPES = [(257,), (4099,), (30000,), (16, 24), (64, 200), (33, 129), (7, 1000), (128, 128), (5, 12, 77), (2, 3, 40, 56)]
FLOATS = ["float16", "bfloat16", "float32", "float64", "float8_e4m3fn"]
DTYPES = [*FLOATS, "complex64", "int32", "int8"]
# Half of relu's golden is zero, so a region of zeros shows only in part.
OPERATORS = [lambda x: 1.5 - 3 * x, lambda x: x * np.abs(x) - 2, lambda x: np.where(x.real > 0, 3 * x, 0)]
PLANTERS = {}


def planter(dtypes=DTYPES, least_axes=1):
    shapes = [shape for shape in SHAPES if len(shape) >= least_axes]
    return lambda function: PLANTERS.setdefault(function.__name__, (function, dtypes, shapes))


class Plot:
    """A correct flat output with rounding noise, which a planter spoils."""

    def __init__(self, chance, shape, dtype):
        self.chance, self.shape, self.dtype, self.size = chance, shape, dtype, math.prod(shape)
        self.scale = 8 if dtype.startswith("int") else 1
        self.input = self.random(self.size).astype(dtype)
        wide = np.complex128 if dtype == "complex64" else np.float64
        self.x = self.input.astype(wide)
        self.golden = self.scale * OPERATORS[chance.integers(len(OPERATORS))](self.x / self.scale)
        if self.scale > 1:
            self.golden = self.golden.round()
        rtol, atol, limit = MIXED.get(dtype, (1e-4, 1e-8, 1) if dtype == "complex64" else (0, 0, 0))
        self.tolerance = np.minimum(atol + rtol * np.abs(self.golden), limit)
        # In half of them, the noise alone takes about one element in 200 past the tolerance.
        self.noise = chance.normal(0, chance.choice([0.1, 0.35]), self.size) * self.tolerance
        self.out = self.golden.copy()

    def random(self, count):
        values = self.chance.uniform(-3, 3, count) * self.scale
        return values + 1j * self.chance.uniform(-3, 3, count) if self.dtype == "complex64" else values

    def spoil(self, where, how=None):
        count = len(self.out[where])
        how = self.chance.integers(4) if how is None else how
        self.out[where] = [self.random(count) * 4, 0, self.input[where].astype(self.out.dtype), 9 * self.scale][how]

    def pick(self, options):
        return options[self.chance.integers(len(options))]


@planter()
def tail(plot):
    plot.spoil(slice(-max(16, int(plot.size * plot.pick([0.001, 0.01, 0.1, 0.24, 0.5]))), None))


@planter()
def block(plot):
    length = max(24, plot.size // plot.pick([3, 8, 40, 200]))
    start = plot.pick([0, *plot.chance.integers(1, plot.size - length - 32, 4)])
    plot.spoil(slice(start, start + length))


@planter()
def periodic(plot):
    periods = [period for period in (2, 16, 50, 128, 200, 1024, plot.shape[-1]) if period * 5 <= plot.size]
    period = plot.pick(periods)
    width = max(plot.pick([1, 8, period // 4, period // 2]), -(-40 * period // plot.size))
    width = min(width, period // 2)
    start = plot.pick([0, period - width, plot.chance.integers(period - width + 1)])
    plot.spoil((np.arange(plot.size) - start) % period < width)


@planter()
def scaled(plot):
    plot.out *= plot.pick([0.5, 2, -1, 0.25] if "8" in plot.dtype else [0.5, 2, -1, 1.25, 0.125, 1 / 3, 10])
    if plot.dtype == "int8":
        plot.golden, plot.out = plot.golden // 4 * 2, plot.golden // 4 * plot.pick([1, 4, -2])
    plot.noise *= np.minimum(1, np.abs(plot.out).max() / np.abs(plot.golden).max())


@planter()
def shifted(plot):
    shift = plot.pick([1, 2, 8, 16, 37, min(plot.shape[-1], plot.size // 5)]) * plot.pick([1, -1])
    is_by_row = abs(shift) < plot.shape[-1] / 4 and plot.chance.random() < 0.3
    plot.out = np.roll(plot.out.reshape(plot.shape), shift, -1 if is_by_row else None).ravel()
    plot.noise = np.roll(plot.noise.reshape(plot.shape), shift, -1 if is_by_row else None).ravel()
    if plot.chance.random() < 0.5:
        plot.out[slice(shift) if shift > 0 else slice(shift, None)] = 0


@planter(least_axes=2)
def transposed(plot):
    axes = plot.chance.choice(len(plot.shape), 2, replace=False)
    plot.out, plot.noise = (each.reshape(plot.shape).swapaxes(*axes).ravel() for each in (plot.out, plot.noise))


@planter()
def input_copied(plot):
    plot.out, plot.noise = plot.x, 0


@planter([*FLOATS, "int32", "int8"])
def input_range(plot):
    edge = plot.pick([1, 2, 2.5]) * plot.scale
    where = plot.pick([plot.x > edge, plot.x < -edge, np.abs(plot.x) > edge])
    plot.out[where] = plot.pick([-15 * plot.scale] + [np.inf, np.nan] * (plot.scale == 1))


@planter(FLOATS)
def nan_inf(plot):
    count = max(1, int(plot.size * plot.pick([0, 0.01, 0.3, 1])))
    plot.out[plot.chance.choice(plot.size, count, replace=False)] = plot.pick([np.nan, np.inf, -np.inf])


@planter()
def all_zeros(plot):
    plot.out, plot.noise = plot.out * 0, 0


@planter(FLOATS[:4])
def marginal(plot):
    plot.noise = plot.chance.normal(0, plot.pick([0.6, 1, 1.5]), plot.size) * plot.tolerance


@planter()
def gross(plot):
    plot.spoil(plot.chance.random(plot.size) < plot.pick([0.03, 0.3, 0.9, 1]), 0)


def planted(pattern, seed):
    function, dtypes, shapes = PLANTERS[pattern]
    chance = np.random.default_rng([seed, list(PLANTERS).index(pattern)])
    plot = Plot(chance, shapes[chance.integers(len(shapes))], dtypes[chance.integers(len(dtypes))])
    function(plot)
    output = (plot.out + plot.noise).astype(plot.dtype)
    golden = plot.golden.astype({"float32": "float64", "complex64": "complex64"}.get(plot.dtype, plot.dtype))
    if plot.dtype in ("float16", "bfloat16", "float8_e4m3fn"):
        golden = plot.golden.astype("float32")
    tensors = (each.reshape(plot.shape) for each in (output, golden))
    return Dumped([plot.input.reshape(plot.shape)], *tensors, name=f"{pattern}-{seed}")


def outcomes(first_seed, each):
    """The case, and whether it was named, left unnamed or misnamed."""
    for pattern in PLANTERS:
        with TemporaryDirectory() as folder:
            write_run(Path(folder), [planted(pattern, seed) for seed in range(first_seed, first_seed + each)])
            for case in analyze(folder).cases:
                finding = case.findings[0]
                said = finding.facts["pattern"] if finding.dump else "undetermined"
                yield (
                    case,
                    "named" if said == pattern else "unnamed" if said in ("gross", "undetermined") else "misnamed",
                )


if __name__ == "__main__":
    totals = Counter()
    for case, outcome in outcomes(*map(int, [*sys.argv[1:], *("0", "100")[len(sys.argv) - 1 :]])):
        totals[outcome] += 1
        if outcome != "named":
            finding = case.findings[0]
            print(outcome, case.name, case.dtypes, case.shapes, finding.summary, *finding.missing)
    print(dict(totals))
