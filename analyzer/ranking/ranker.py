"""From a failure to its diagnoses. The rest of the product sees only this, `diagnosis` and `merging`."""

from analyzer.classifier.model import Model
from analyzer.ranking.clues import Clue, Reader, Weight
from analyzer.ranking.diagnosis import Diagnosis
from analyzer.ranking.incidents import whole_log_diagnoses
from analyzer.ranking.roots import Weighed, choose_root, diagnosis_of
from analyzer.records.entries import MESSAGE_KINDS
from analyzer.records.tests import Failure
from analyzer.signatures.library import Library

CLASSIFIED = 40  # distinct messages of one failure that the classifier reads


class Ranker:
    def __init__(self, library: Library, model: Model | None) -> None:
        self.library, self._reader = library, Reader(library, model)

    def diagnoses(self, failure: Failure) -> list[Diagnosis]:
        """None if its entries show no error. Only a whole log can have more than one."""
        found = self._of_whole_log(failure) if failure.is_whole_log else filter(None, [self._of_one(failure)])
        return [diagnosis.place_in(failure) for diagnosis in found]

    def _of_whole_log(self, failure: Failure) -> list[Weighed]:
        found = whole_log_diagnoses(failure, self._reader)
        if found and found[0].weight < Weight.LIKELY and (failure.plog or failure.nearby):
            entries = [*failure.nearby, *(clue.entry for clue in found[0].clues), *failure.plog]
            found[:1] = whole_log_diagnoses(Failure(entries=entries), self._reader)[:1] or found[:1]
        return found

    def _of_one(self, failure: Failure) -> Weighed | None:
        clues = self._reader.clues(failure.entries, failure, CLASSIFIED)
        own = choose_root(clues)
        is_logged = any(not entry.quoted for entry in failure.entries)
        if not own and is_logged and not failure.declared and not any(line.quoted for line in failure.plog):
            return None  # only harmless records, so what the plog holds for that time failed nothing
        if failure.plog:
            plog = self._reader.clues(failure.plog, failure, CLASSIFIED)
            clues = _with_plog(clues, own, plog, verified=bool(failure.start))
        if own and own.weight < Weight.LIKELY and failure.nearby:
            entries = [entry for entry in failure.nearby if entry.kind in MESSAGE_KINDS]
            clues += [clue for clue in self._reader.clues(entries, failure, CLASSIFIED) if clue.signature]
        return diagnosis_of(clues, failure, self._reader.model)


def _with_plog(clues: list[Clue], own: Clue | None, plog: list[Clue], verified: bool) -> list[Clue]:
    """The plog may give the reason that the call's own text lacks; it does not overrule one that it gives."""
    from_cann = any(clue.entry.kind == "cann" or (clue.entry.pid and clue.entry.time) for clue in clues)
    is_foreign = own and own.weight in (Weight.GUESS, Weight.FOREIGN) and not from_cann and not verified
    if own and (own.weight >= Weight.CAUSE or is_foreign):
        agrees = any(clue.cause == own.cause for clue in plog)
        return clues + [clue for clue in plog if agrees and clue.cause in (None, own.cause)]
    return clues + plog
