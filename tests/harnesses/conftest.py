from pathlib import Path

import pytest

from tests.harnesses.planting import plant_pytest, plant_unittest, shell

COMMANDS = {
    "pytest": (plant_pytest, "pytest --junitxml=junit.xml"),
    "pytest -q": (plant_pytest, "pytest -q"),
    "pytest -v -s": (plant_pytest, "pytest -v -s --tb=short"),
    "unittest": (plant_unittest, "unittest"),
    "unittest -v": (plant_unittest, "unittest -v"),
}


@pytest.fixture(scope="session")
def outputs(tmp_path_factory):
    """The real tools' output: the Python ones' made now, and the native ones' as it was kept."""
    found = {file.name: file.read_text("utf-8") for file in Path(__file__).with_name("native").glob("kept/*")}
    for name, (plant, command) in COMMANDS.items():
        plant(folder := tmp_path_factory.mktemp("project"), "outputs", 16)
        found[name] = shell(folder, f"python3 -m {command}")
        found |= {report.name: report.read_text("utf-8") for report in folder.glob("*.xml")}
    return found
