"""Scores labelled logs from the file to the finding, each with a model that saw nothing of its repository.

    python -m models.measure [--set-aside] CLONES [FOLDER...]

The arguments are those of `models.refresh`. It trains once for each fold, which takes a few minutes.
`--set-aside` scores the built-in model on the repositories that training never sees, and names no log.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from analyzer.classifier.model import load_model
from analyzer.evaluation.answers import answer_for
from analyzer.evaluation.scores import as_text, score
from analyzer.ranking.ranker import Ranker
from analyzer.signatures.library import load_library
from analyzer.training.corpus import deal_sources
from analyzer.training.samples import FOLDS
from analyzer.training.training import built_in_sources, train_model
from models.refresh import labelled_logs


def cross_validated(clones: Path, folders: list[Path]) -> Iterator[dict]:
    library = load_library()
    sources = built_in_sources(library)
    folds = deal_sources(sources)
    rankers = [
        Ranker(library, train_model(sources=[each for each in sources if folds[each.name] != fold]).model)
        for fold in range(FOLDS)
    ]
    for name, repository, log, label in labelled_logs(clones, folders):
        yield answer_for(name, rankers[folds.get(repository, 0)], log, label)


def set_aside(clones: Path) -> Iterator[dict]:
    ranker = Ranker(load_library(), load_model())
    for _, _, log, label in labelled_logs(clones, [], set_aside=True):
        answer = answer_for("set aside", ranker, log, label)
        yield answer
        if label.cause != "compile_failed":
            yield answer | {"system": "without compile errors"}


if __name__ == "__main__":
    paths = [Path(argument) for argument in sys.argv[1:] if argument != "--set-aside"]
    if not paths:
        sys.exit(__doc__)
    answers = set_aside(paths[0]) if "--set-aside" in sys.argv else cross_validated(paths[0], paths[1:])
    print(as_text(score(list(answers)), with_misses=False).partition("\n\n")[0])
