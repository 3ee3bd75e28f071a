"""`cann-triage.toml`, overridden by the environment, overridden by `--set`."""

import json
import os
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import rtoml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from analyzer.records.errors import TriageError
from analyzer.records.masking import mask_secrets
from analyzer.records.report import Assignee, Owners, Report
from analyzer.records.vocabulary import CATEGORIES, Lang

FILE_NAME = "cann-triage.toml"
_PREFIX = "CANN_TRIAGE_"
_FOLDER_LISTS = ("patterns", "ops_repos")
_LISTS = (*_FOLDER_LISTS, "negative_cases")


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class TicketFields(_Table):
    golden_version: str = Field("", serialization_alias="golden版本")
    golden_link: str = Field("", serialization_alias="golden链接")
    cann_version: str = Field("", serialization_alias="cann版本")
    ttk_version: str = Field("", serialization_alias="ttk版本")
    case_link: str = Field("", serialization_alias="用例链接")
    source_link: str = Field("", serialization_alias="迁移来源")
    attachment_link: str = Field("", serialization_alias="附件下载链接")


class PublishSettings(_Table):
    repo: str | None = None
    api_url: str = "https://api.gitcode.com/api/v5"
    max_new: int = Field(default=20, ge=0)
    accounts: dict[str, str] = {}  # the GitCode user name of each developer who goes by another


class Settings(_Table):
    lang: Lang | None = None
    soc: str | None = None
    command: str | None = None
    patterns: list[Path] = []
    ops_repos: list[Path] = []
    negative_cases: list[str] = []
    ticket: TicketFields | None = None
    owners: Owners | None = None
    publish: PublishSettings | None = None
    known_issues: dict[str, Annotated[str, Field(min_length=1)]] = {}

    def applied_to(self, report: Report) -> Report:
        """Fill in what the logs lack. What they do say stands."""
        run = report.run
        if self.ticket:
            fields = self.ticket.model_dump(by_alias=True)
            logged = {name: value for name, value in run.ticket.items() if value}
            run.ticket = {name: mask_secrets(value) for name, value in fields.items() if value} | logged
        if self.owners:
            report.owners = self.owners
        for group in report.groups:
            if link := self.known_issues.get(group.fingerprint):
                group.known_issue = mask_secrets(link)
        return report


_PUBLISH_KEYS = ("publish.repo", "publish.api_url", "publish.max_new")
_TABLES = (Settings, TicketFields, PublishSettings, Owners, Assignee)
_VARIABLES = {
    _PREFIX + key.replace(".", "_").upper(): key
    for key in (
        "lang",
        "soc",
        "command",
        *_LISTS,
        *(f"ticket.{name}" for name in TicketFields.model_fields),
        *_PUBLISH_KEYS,
    )
}
_KEYS = [*CATEGORIES, *(key for table in _TABLES for key in table.model_fields)]


def settings_file(option: Path | None) -> Path | None:
    named = option or os.getenv(_PREFIX + "CONFIG")
    return Path(named) if named else Path(FILE_NAME) if Path(FILE_NAME).is_file() else None


def load_settings(file: Path | None, assignments: Sequence[str] = ()) -> Settings:
    values = _read(file) if file else {}
    for source, key, value in _overrides(assignments):
        *tables, leaf = key.split(".")
        table = values
        for name in tables:
            if not isinstance(table.get(name), dict):
                table[name] = {}
            table = table[name]
        table[leaf] = [item.strip() for item in value.split(",") if item.strip()] if key in _LISTS else value
        _checked(values, source)
    return _checked(values, "settings") if values else Settings.model_construct()


def _read(file: Path) -> dict[str, Any]:
    try:
        # Through JSON, so that a version typed as a date or a whole number is text like any other.
        as_json = json.dumps(rtoml.loads(file.read_text("utf-8-sig")), default=str)
        values: dict[str, Any] = json.loads(as_json, parse_int=str)
    except OSError as error:
        raise TriageError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise TriageError(f"{file} is not UTF-8; save it as UTF-8, as TOML requires") from None
    except rtoml.TomlParsingError as error:
        raise TriageError(f"{file} is not valid TOML: {' '.join(str(error).split())}") from None
    settings = _checked(values, str(file))
    for key in _FOLDER_LISTS:
        values[key] = [file.parent / folder.expanduser() for folder in getattr(settings, key)]
    return values


def _overrides(assignments: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    for name, value in sorted(os.environ.items()):
        if name in _VARIABLES:
            if value:
                yield name, _VARIABLES[name], value
        # A pipeline may have variables of its own under our prefix, so only a near miss is refused.
        elif name.startswith(_PREFIX):
            known = [variable.removeprefix(_PREFIX) for variable in _VARIABLES]
            if near := get_close_matches(name.removeprefix(_PREFIX), known, 1, 0.85):
                raise TriageError(f"unknown variable {name}; did you mean {_PREFIX}{near[0]}?")
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise TriageError(f"--set takes KEY=VALUE, not {key!r}")
        yield "--set", key.strip(), value


def _checked(values: dict[str, Any], source: str) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as failure:
        error = failure.errors()[0]
    path = [str(part) for part in error["loc"] if part != "[key]"]
    key = ".".join(path)
    if error["type"] != "extra_forbidden" and "[key]" not in error["loc"]:
        hint = "; put it in quotes" if error["type"] == "string_type" else ""  # 8.10 would have become 8.1
        raise TriageError(f"{source}: {key}: {error['msg']}{hint}")
    if path[-1] in _KEYS:
        raise TriageError(f"{source}: the key {key!r} is in the wrong table")
    near = get_close_matches(path[-1].lower(), _KEYS, 1)
    raise TriageError(f"{source}: unknown key {key!r}" + (f"; did you mean {near[0]!r}?" if near else ""))
