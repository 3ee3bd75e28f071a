import argparse
import shutil
from pathlib import Path

from tests.ttk_builder import nightly, write
from tests.ttk_builder.samples import SAMPLES, write_samples

parser = argparse.ArgumentParser(description="Rebuild samples/, or write a nightly run into FOLDER.")
parser.add_argument("folder", nargs="?", type=Path)
parser.add_argument("cases", nargs="?", type=int, default=10_000)
arguments = parser.parse_args()
if arguments.folder:
    write(nightly(arguments.cases), arguments.folder)
else:
    for name in ("complex32-copy", "nightly", "dumps"):
        shutil.rmtree(SAMPLES / name, ignore_errors=True)
    write_samples(SAMPLES)
