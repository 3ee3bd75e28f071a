"""The real tools' output on planted failures, by name."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.harnesses.planting import plant_pytest, plant_unittest, shell

COMMANDS = {
    "pytest": (plant_pytest, "pytest --junitxml=junit.xml"),
    "pytest -q": (plant_pytest, "pytest -q"),
    "pytest -v -s": (plant_pytest, "pytest -v -s --tb=short"),
    "unittest": (plant_unittest, "unittest"),
    "unittest -v": (plant_unittest, "unittest -v"),
}


def of_native_tools():
    return {file.name: file.read_text("utf-8") for file in sorted(Path(__file__).with_name("native").glob("kept/*"))}


@cache
def of_python_tools():
    found = {}
    for name, (plant, command) in COMMANDS.items():
        with TemporaryDirectory() as folder:
            plant(folder, "outputs", 16)
            found[name] = shell(folder, f"python3 -m {command}")
            found |= {report.name: report.read_text("utf-8") for report in Path(folder).glob("*.xml")}
    return found
