import pytest

from tests.ttk_commands.nights import random_night
from tests.ttk_commands.offers import faults_of


@pytest.mark.parametrize("seed", range(96))
def test_ttk_takes_every_command_and_runs_what_failed(tmp_path, seed):
    night = random_night(seed)
    _, commands, faults = faults_of(night, tmp_path)
    assert not faults
    assert commands or night.run.killed_after
