"""Chooses, among the files that may be a comparison's, the output and golden that agree with its log."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import islice

from msgspec import Struct

from analyzer.dumps.agreement import scan_if_agreeing
from analyzer.dumps.fetching import Dumps
from analyzer.dumps.sample import Sample
from analyzer.dumps.tensors import Paired, Tensor, UnusableError
from analyzer.records.dumps import DumpFile, LoggedOutput
from analyzer.records.tests import Comparison

MAX_PAIRS = 64
MAX_BESIDE = 4  # inputs, or third parties, of the output's size


class Chosen(Struct):
    sample: Sample
    index: int
    folder: str


def choose(comparison: Comparison, dumps: Dumps, stack: ExitStack) -> Chosen:
    """Raises the reason against the likeliest pair, if none will do."""
    refusals = []
    for logged, output_file, golden_file in islice(_pairs(comparison), MAX_PAIRS):
        with ExitStack() as opened:
            try:
                output, golden = _alike(dumps.open(output_file, opened), dumps.open(golden_file, opened), logged)
                scan = scan_if_agreeing(output, golden, logged, comparison.differences)
            except UnusableError as error:
                refusals.append(error)
                continue
            stack.push(opened.pop_all())
        named = [file.shape for file in comparison.dumps if file.role == "third_party" and file.index == logged.index]
        shapes = (golden.shape, output.shape, *named, logged.shape, (golden.size,))
        shape = max((each for each in shapes if each and math.prod(each) == golden.size), key=lambda s: len(s) > 1)
        return Chosen(Sample(output, golden, shape, scan), logged.index, output_file.folder)
    has_output = any(file.role == "output" for file in comparison.dumps)
    lacking = UnusableError("no_golden" if has_output else "no_output", comparison.dumps[0].folder or ".")
    # Sizes also differ for a file left by a run with another dtype, or for a wrong guess at one.
    raise min(refusals, key=lambda error: error.kind == "sizes", default=lacking)


def _pairs(comparison: Comparison) -> Iterator[tuple[LoggedOutput, DumpFile, DumpFile]]:
    slots: dict[tuple[str, str, int], list[DumpFile]] = {}
    for file in comparison.dumps:
        slots.setdefault((file.folder, file.role, file.index), []).append(file)
    for folder in dict.fromkeys(file.folder for file in comparison.dumps):
        for logged in comparison.outputs:
            for output in slots.get((folder, "output", logged.index), ()):
                yield from ((logged, output, golden) for golden in slots.get((folder, "golden", logged.index), ()))


def _alike(output: Tensor, golden: Tensor, logged: LoggedOutput) -> tuple[Tensor, Tensor]:
    sizes = (output.size, golden.size, math.prod(logged.shape or [0]))
    for tensor in (output, golden):
        if tensor.bits == 4 and tensor.size - 1 in sizes and tensor.size % 2 == 0:
            tensor.size -= 1  # it was padded to a whole byte
    if golden.dtype == "complex64" and output.dtype in ("complex32", "float16") and output.size == 2 * golden.size:
        output = Paired(output)
    if not golden.size or output.size != golden.size:
        raise UnusableError("sizes", output.name, output=f"{output.size:,}", golden=f"{golden.size:,}")
    return output, golden


def beside(chosen: Chosen, role: str, comparison: Comparison, dumps: Dumps, stack: ExitStack) -> dict[int, Tensor]:
    """The inputs, or this output's third parties, that have an element for each of the output's. By their numbers."""
    found: dict[int, Tensor] = {}
    for number, file in enumerate(comparison.dumps):
        key = file.index if role == "input" else number
        is_wanted = (
            file.role == role and file.folder == chosen.folder and (role == "input" or file.index == chosen.index)
        )
        if is_wanted and key not in found and len(found) < MAX_BESIDE:
            with suppress(UnusableError), ExitStack() as opened:
                if (tensor := dumps.open(file, opened)).size == chosen.sample.size:
                    found[key] = tensor
                    stack.push(opened.pop_all())
    return found
