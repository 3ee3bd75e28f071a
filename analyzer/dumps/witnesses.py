"""What other results say of the wrong elements: a third party's, the golden's own, and the other modes'."""

import numpy as np

from analyzer.dumps.sample import NEARLY_ALL, Elements, Sample
from analyzer.dumps.tensors import Tensor
from analyzer.records.vocabulary import Mode
from analyzer.records.wording import Text, say


def side_of(third_party: Tensor, sample: Sample) -> str:
    """Whether it agrees with the `output`, the `golden` or `neither`, where those two differ."""
    values = third_party.take(sample.worst.positions)
    if sample.explains(values, sample.worst).mean() >= NEARLY_ALL:
        return "output"
    return "golden" if sample.scan.rounding.is_near(values, sample.worst.golden).mean() >= NEARLY_ALL else "neither"


def golden_is_not_finite(sample: Sample, inputs: dict[int, Tensor]) -> bool:
    """At most of the wrong elements. Where an input is not finite either, the golden has reason to be."""
    is_unexplained = ~np.isfinite(sample.worst.golden)
    for tensor in inputs.values() if is_unexplained.any() else ():
        is_unexplained &= np.isfinite(tensor.take(sample.worst.positions))
    return bool(is_unexplained.mean() > 0.5)


def modes_compared(mode: Mode, samples: dict[Mode, Sample]) -> list[Text]:
    kinds: dict[str, list[Mode]] = {}
    for other, sample in samples.items():
        if other != mode and sample.size == samples[mode].size:
            kinds.setdefault(_likeness(samples[mode], sample), []).append(other)
    return [say(f"dump.modes.{kind}", mode=mode, others=", ".join(others)) for kind, others in kinds.items()]


def _likeness(one: Sample, other: Sample) -> str:
    same_values = []
    for own, theirs in ((one, other), (other, one)):
        there = Elements(own.worst.positions, theirs.output, theirs.golden)
        if theirs.scan.tolerance.is_near(there.output, there.golden).mean() > 0.2:
            return "other_places"
        same_values.append(own.explains(there.output, own.worst).mean() >= NEARLY_ALL)
    return "same" if all(same_values) else "other_values"
