"""A pytest id, in the forms that the console, JUnit XML and the command line give it."""

from functools import lru_cache

from analyzer.records import lazy
from analyzer.records.commands import shell_word
from analyzer.records.tests import Test

NAME = "pytest"

_XDIST_GROUP = lazy.pattern(r"@\w+$")


def new_test(name: str) -> Test:
    path, bracket, parameters = name.partition("[")
    classname, function = _junit_id(path)
    return Test(name, NAME, None, classname=classname, test_name=function + bracket + parameters)


@lru_cache(maxsize=256)
def _junit_id(path: str) -> tuple[str, str]:
    file, *names = path.split("::")
    *classes, function = [file.removesuffix(".py").replace("/", "."), *names]
    return ".".join(classes), function


def from_junit(classname: str, name: str, file: str | None) -> str:
    """A file that could not be collected has no class name."""
    return f"{_path(classname, file)}::{name}" if classname else _path(name, file)


@lru_cache(maxsize=256)
def _path(dotted: str, file: str | None) -> str:
    """pytest writes a file's path with dots, and its classes after it."""
    parts, module = dotted.split("."), (file or "").removesuffix(".py").split("/")
    if parts[: len(module)] != module:
        module = parts[: max((at + 1 for at, part in enumerate(parts) if not part[:1].isupper()), default=1)]
    return "::".join(["/".join(module) + ".py", *parts[len(module) :]])


def headline_of(name: str) -> str:
    """What stands above the test's report."""
    path, bracket, parameters = _XDIST_GROUP.sub("", name).partition("[")
    return (path.partition("::")[2] or path).replace("::()", "").replace("::", ".") + bracket + parameters


def from_headline(headline: str, file: str) -> str:
    path, bracket, parameters = headline.partition("[")
    return "::".join(filter(None, [file, *path.split(".")])) + bracket + parameters


def reproduce(name: str) -> str | None:
    """None for an id that lacks its file."""
    if "." not in name.partition("[")[0].partition("::")[0] and "/" not in name.partition("[")[0]:
        return None
    name = _XDIST_GROUP.sub("", name)
    return f"python3 -m pytest {shell_word(f'./{name}' if name.startswith(('-', '@')) else name)}"
