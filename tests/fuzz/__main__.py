"""Fuzzes one target with atheris: `python -m tests.fuzz TARGET FOLDER [libFuzzer options]`.

FOLDER/corpus is seeded, and may hold seeds of your own. The run goes on past a fault, and leaves the shortest input for
each in FOLDER/found. Once it is mended, copy that input to tests/fuzz/found/TARGET/, where the tests replay it.
"""

import random
import sys
import time
import traceback
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["analyzer"]):
    from importlib import import_module
    from pkgutil import walk_packages

    for package in ("logs", "harnesses", "ranking", "diagnosis", "contracts", "render", "dumps"):
        for module in walk_packages(import_module(f"analyzer.{package}").__path__, f"analyzer.{package}."):
            import_module(module.name)
    from tests.fuzz.targets import TARGETS

from analyzer.records.errors import BugWarning
from tests.fuzz.mutating import mutated
from tests.fuzz.seeds import SEEDS

SLOW_SECONDS = 3


def _mutate(data, max_size, seed):
    chance = random.Random(seed)
    return mutated(data, chance)[:max_size] if chance.random() < 0.75 else atheris.Mutate(data, max_size)


def main(name, folder, *options):
    warnings.simplefilter("error", BugWarning)
    corpus, found = Path(folder, "corpus"), Path(folder, "found")
    corpus.mkdir(parents=True, exist_ok=True)
    found.mkdir(exist_ok=True)
    for number, seed in enumerate(SEEDS[name]()):
        (corpus / f"seed-{number}").write_bytes(seed)

    def keep(fault, data):
        file = found / fault
        if not file.exists() or len(data) < file.stat().st_size:
            file.write_bytes(data)

    def attempt(data):
        started = time.process_time()
        try:
            TARGETS[name](data)
        except Exception as error:
            fault = error.__context__ if isinstance(error, BugWarning) else error
            place = traceback.extract_tb(fault.__traceback__)[-1]
            keep(f"{type(fault).__name__}-{Path(place.filename).stem}-{place.lineno}", data)
        if time.process_time() - started > SLOW_SECONDS:
            keep("slow", data)

    defaults = [
        "-max_total_time=600",
        "-timeout=120",
        "-len_control=0",
        "-print_final_stats=1",
        f"-artifact_prefix={found}/",
    ]
    atheris.Setup([sys.argv[0], str(corpus), *defaults, *options], attempt, custom_mutator=_mutate)
    atheris.Fuzz()


main(*sys.argv[1:])
