"""From a failure to its diagnoses. The rest of the product sees only this, `diagnosis` and `merging`."""

from functools import lru_cache, partial

from analyzer.classifier.model import Model
from analyzer.ranking.candidates import Candidate, Selection, circumstances, clue_of, described, from_elsewhere
from analyzer.ranking.choosing import Choice, choose
from analyzer.ranking.describing import diagnosis_of
from analyzer.ranking.diagnosis import Diagnosis
from analyzer.ranking.features import Clue
from analyzer.ranking.incidents import incidents
from analyzer.ranking.meanings import Meanings
from analyzer.records.entries import Entry
from analyzer.records.tests import Failure
from analyzer.records.vocabulary import Cause
from analyzer.signatures.library import Library

TEAMS_CONFIDENCE = 0.98
READ_INCIDENTS = 50  # past these, an incident is ranked only if it holds an exception or an exactly known message

Answer = tuple[Candidate, Choice]


class Ranker:
    def __init__(self, library: Library, model: Model) -> None:
        self.library, self.meanings = library, Meanings(library, model.read)
        self._choose = lru_cache(maxsize=1024)(partial(choose, model=model.ranker))

    def diagnoses(self, failure: Failure) -> list[Diagnosis]:
        """None if its entries show no error. A whole log gives its first failure, then one for each other incident."""
        first = self._first(failure)
        if not first:
            return []
        root = first[0].entry
        parts = list(incidents(failure.entries)) if failure.is_whole_log else [failure.entries]
        own = next((part for part in parts if root in part), parts[0] if parts else [])
        found = [diagnosis_of(*first, own, failure, self.meanings)]
        seen = {entry.message for entry in own}
        for number, part in enumerate(parts):
            is_new = part is not own and any(entry.message not in seen for entry in part)
            if is_new and (number < READ_INCIDENTS or any(map(self._may_be_a_problem, part))):
                seen.update(entry.message for entry in part)
                candidates = described(Selection(part, self.meanings, failure.test).chosen, failure)
                if answer := self._answer(candidates, failure):
                    found.append(diagnosis_of(*answer, part, failure, self.meanings))
        return found

    def _first(self, failure: Failure) -> Answer | None:
        entries, candidates, answer = failure.entries, [], None
        while entries and not answer:  # lines that were too many to compare count if the others show no error
            selection = Selection(entries, self.meanings, failure.test)
            candidates, entries = described(selection.chosen, failure), [] if failure.is_outlived else selection.rest
            answer = self._answer(candidates, failure)
        is_logged = any(not entry.quoted for entry in failure.entries)
        if not answer and is_logged and not failure.declared and not any(line.quoted for line in failure.plog):
            return None  # only harmless records, so what the plog holds for that time failed nothing
        others = from_elsewhere(failure, self.meanings) if answer or failure.plog else []
        return self._answer(candidates + others, failure) if others else answer

    def _answer(self, candidates: list[Candidate], failure: Failure) -> Answer | None:
        clues = tuple(map(clue_of, candidates))
        choice = self._teams_choice(clues) or (self._choose(clues, circumstances(failure)) if clues else None)
        return (candidates[choice.root], choice) if choice else None

    def _teams_choice(self, clues: tuple[Clue, ...]) -> Choice | None:
        """A team's exact signature wins, unless a proof or an earlier exact one does."""
        for role in ("proof", "exact") if self.library.of_team else ():
            for index, clue in enumerate(clues):
                if clue.role == role and clue.cause:
                    is_teams = clue.signature in self.library.of_team
                    doubt: dict[Cause, float] = {"unknown": 1 - TEAMS_CONFIDENCE}
                    return Choice(index, clue.cause, doubt | {clue.cause: TEAMS_CONFIDENCE}) if is_teams else None
        return None

    def _may_be_a_problem(self, entry: Entry) -> bool:
        return entry.kind == "exception" or self.library.may_match_exactly(entry.message)
