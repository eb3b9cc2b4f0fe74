import json
import os
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest

SOURCE = Path(__file__).parents[2] / "src"


def write_tune(path, *, seconds=5, root_hz=220, gain=0.2, rate=16000):
    """Plucked notes of a major chord, as a WAV whatever its name. Returns the samples."""
    time = np.arange(round(seconds * rate)) / rate
    hz = root_hz * 2 ** (np.array([0, 4, 7, 12])[(time * 4).astype(int) % 4] / 12)
    tune = sum(np.sin(2 * np.pi * partial * hz * time) / partial for partial in (1, 2, 3))
    samples = (gain * 32767 * tune * np.exp(-12 * (time % 0.25))).astype("<i2")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, wave.open(file, "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(samples.tobytes())
    return samples


class Command:
    """Runs `affetto analyze` in a scratch folder, with a store of its own."""

    def __init__(self, folder):
        search_path = os.pathsep.join([str(SOURCE), os.environ.get("PYTHONPATH", "")])
        self._settings = {
            "cwd": folder,
            "env": os.environ | {"AFFETTO_CACHE": str(folder / "cache"), "PYTHONPATH": search_path},
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "encoding": "utf-8",
        }

    def start(self, *arguments, first="", **settings):
        """`first` is Python to run in the process before the command."""
        script = f"{first}\nfrom affetto.cli import main; main()"
        command = [sys.executable, "-c", script, "analyze", *map(str, arguments)]
        return subprocess.Popen(command, **self._settings | settings)

    def __call__(self, *arguments, status=0, first=""):
        with self.start(*arguments, first=first) as process:
            out, self.said = process.communicate(timeout=200)
        assert process.returncode == status, self.said
        assert "Traceback" not in self.said
        return out

    def rows(self, *arguments, **options):
        lines = self(*arguments, "--format", "json", **options).splitlines()
        rows = {row["path"]: row for row in map(json.loads, lines)}
        assert len(rows) == len(lines)
        return rows


@pytest.fixture
def tune():
    return write_tune


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)
