"""Reading back the lines that `affetto analyze --format json` printed."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from affetto.analysis.formats import from_record
from affetto.analysis.result import Analysis
from affetto.errors import DataError

_ADVICE = "give a file that `affetto analyze --format json --output FILE` wrote"


def read_results(path: Path) -> Iterator[Analysis]:
    """Each file's first result, with an absolute path. Error rows are passed over.

    A relative path counts from the folder of `path` if the audio is there, or else from here.
    """
    seen = set()
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                analysis = _parse(line, path, number) if line.strip() else None
                if analysis and analysis.path not in seen:
                    seen.add(analysis.path)
                    yield analysis
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise DataError(f"{path} is not UTF-8 text: {_ADVICE}") from None


def _parse(line: str, path: Path, number: int) -> Analysis | None:
    try:
        fields = json.loads(line)
        if "error" in fields:
            return None
        analysis = from_record(fields).analysis
        beside = path.parent / fields["path"]
        audio = beside if beside.exists() else Path(fields["path"])
        return replace(
            analysis,
            path=str(audio.resolve()),
            valence=float(analysis.valence),
            arousal=float(analysis.arousal),
        )
    except (ValueError, KeyError, TypeError):
        raise DataError(f"{path}, line {number} is not a whole result: {_ADVICE}") from None
