"""One analysis with everything around it: settings, history, baseline, and the files that it leaves."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from analyzer.ci import outputs
from analyzer.ci.settings import Settings
from analyzer.records.report import Report
from analyzer.records.vocabulary import Lang


class Step(Struct, kw_only=True):
    """The options win over the settings; lists of folders add up."""

    paths: Sequence[Path]
    settings: Settings
    lang: Lang
    ticket_lang: Lang
    soc: str | None = None
    ops_repos: Sequence[Path] = ()
    patterns: Sequence[Path] = ()
    model: Path | None = None
    db: Path | None = None
    baseline: Path | None = None
    report_dir: Path | None = None
    tickets: Path | None = None
    surroundings: bool = False
    exclude: Sequence[Path] = ()

    def analyze(self, progress: Callable[[int, int], None] | None = None) -> Report:
        from analyzer.api import analyze

        # What can be refused is refused before the long work, and before the history changes.
        if self.report_dir:
            outputs.check_report_dir(self.report_dir)
        if self.baseline:
            from analyzer.ci.baseline import compare, read_baseline

            baseline = read_baseline(self.baseline)
        settings = self.settings
        report: Report = analyze(
            self.paths,
            lang=self.lang,
            soc=self.soc or settings.soc,
            ops_repos=[*self.ops_repos, *settings.ops_repos],
            patterns=[*self.patterns, *settings.patterns],
            model=self.model,
            negative_cases=settings.negative_cases,
            command=settings.command,
            surroundings=self.surroundings or self.report_dir is not None,
            exclude=[*filter(os.path.exists, filter(None, [*self.exclude, self.db, self.baseline]))],
            progress=progress,
        )
        if self.db:
            from analyzer.history.recording import record_run

            report = record_run(self.db, report, self.paths)
        if repos := [*self.ops_repos, *settings.ops_repos]:
            from analyzer.commits.suspects import add_suspects

            add_suspects(report, repos, has_history=self.db is not None)
        if self.baseline:
            report = compare(report, baseline)
        report.groups.sort(key=lambda group: group.state != "new")  # or a short report might leave it out
        return settings.applied_to(report)

    def publish(self, report: Report) -> list[str]:
        """Write the folders that were asked for. Returns the lines for GitHub Actions' runner, if it is there."""
        if tickets := self.tickets or (self.report_dir and self.report_dir / "tickets"):
            outputs.write_tickets(report, tickets, self.ticket_lang, self.paths)
        if not self.report_dir:
            return []
        from analyzer.ci.github import announce

        outputs.write_report_dir(report, self.report_dir, self.lang, self.ticket_lang)
        return announce(report, self.lang)
