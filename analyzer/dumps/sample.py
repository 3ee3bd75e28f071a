"""The elements on which a guess at the fault is tried."""

import numpy as np

from analyzer.dumps.dtypes import Array
from analyzer.dumps.scanning import Scan
from analyzer.dumps.tensors import Tensor

SIZE = 2048
NEARLY_ALL = 0.95


def spread(values: Array, count: int) -> Array:
    """At most `count` of them, in their order, and the same ones every time."""
    if len(values) <= count:
        return values
    return values[np.sort(np.random.default_rng(0).choice(len(values), count, replace=False))]


class Elements:
    def __init__(self, positions: Array, output: Tensor, golden: Tensor) -> None:
        self.positions, self.output, self.golden = positions, output.take(positions), golden.take(positions)

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def error(self) -> Array:
        """Infinite where only one of the two is a number."""
        error: Array = np.nan_to_num(np.abs(self.output - self.golden), nan=np.inf, posinf=np.inf)
        return error


class Sample:
    """An output and its golden, some of the wrong elements, and some of the right ones."""

    def __init__(self, output: Tensor, golden: Tensor, shape: tuple[int, ...], scan: Scan) -> None:
        self.output, self.golden, self.shape, self.scan, self.size = output, golden, shape, scan, golden.size
        self.wrong = Elements(spread(scan.wrong.kept(), SIZE), output, golden)
        is_noisy = 0 < scan.gross.count < scan.wrong.count
        # Rounding noise may fail more elements than the fault does.
        self.worst = Elements(spread(scan.gross.kept(), SIZE), output, golden) if is_noisy else self.wrong
        anywhere = np.sort(np.random.default_rng(1).choice(self.size, min(self.size, SIZE), replace=False))
        is_right = scan.tolerance.is_near(output.take(anywhere), golden.take(anywhere))
        self.right = Elements(anywhere[is_right], output, golden)

    def explains(self, predicted: Array, elements: Elements, slack: float = 0) -> Array:
        """For each wrong element, whether the output is the prediction, and much nearer to it than to the golden."""
        miss = np.abs(elements.output - predicted)
        is_near = self.scan.rounding.times(1.5).is_near(elements.output, predicted) | (miss < slack)
        explained: Array = is_near & ~(miss > elements.error / 2)
        return explained
