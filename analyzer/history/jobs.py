"""The work that a batch gives a worker, here or on a cluster."""

import json
from pathlib import Path

from msgspec import Struct

from analyzer.history.entry import Entry, Knowledge, entry_of
from analyzer.history.listing import Listing, list_files
from analyzer.records.errors import TriageError
from analyzer.records.products import require_product
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say


class Recipe(Struct, frozen=True):
    """How every run of a batch is analysed. Its paths are absolute."""

    patterns: tuple[Path, ...] = ()
    model: Path | None = None
    ops_repos: tuple[Path, ...] = ()
    soc: str | None = None
    negative_cases: tuple[str, ...] = ()
    lang: Lang = "en"  # no part of the knowledge: a finding keeps its sentences in both languages

    def knowledge(self) -> Knowledge:
        from analyzer.api import knowledge_digest

        # Refused once here, and not by the analysis of every run.
        if self.soc:
            require_product(self.soc)
        if missing := [folder for folder in self.ops_repos if not folder.is_dir()]:
            raise TriageError(say("batch.no_folder", folder=str(missing[0]))[self.lang])
        repos = self.ops_repos and list_files(self.ops_repos).digest
        options = {"soc": self.soc, "negative_cases": sorted(self.negative_cases), "ops_repos": repos}
        given = {name: value for name, value in options.items() if value}
        return Knowledge(knowledge_digest(self.patterns, self.model), options=json.dumps(given) if given else "")


class Job(Struct, frozen=True):
    path: Path
    listing: Listing  # taken before the analysis, so that a file written meanwhile counts as a change
    recipe: Recipe
    knowledge: Knowledge


class Broken(Struct, frozen=True, order=True):
    name: str
    reason: str


Result = Entry | Broken


def perform(job: Job) -> Result:
    from analyzer.api import analyze

    recipe = job.recipe
    try:
        report = analyze(
            [job.path],
            patterns=recipe.patterns,
            model=recipe.model,
            ops_repos=recipe.ops_repos,
            soc=recipe.soc,
            negative_cases=recipe.negative_cases,
            lang=recipe.lang,
        )
        if report.run.knowledge != job.knowledge.digest:
            return Broken(job.path.name, say("batch.knowledge_changed")[recipe.lang])
        return entry_of(report, [job.path], job.knowledge.options, job.listing)
    except TriageError as error:
        return Broken(job.path.name, str(error))
    except Exception as error:  # one run that trips the analyzer must not cost the other 364
        return Broken(job.path.name, say("batch.crashed", error=f"{type(error).__name__}: {error}")[recipe.lang])


def died_on(job: Job) -> Broken:
    return Broken(job.path.name, say("batch.died")[job.recipe.lang])
