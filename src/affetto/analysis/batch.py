"""Analysing many files: through the store, and in parallel."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from affetto.analysis.analyzer import analyze_source
from affetto.analysis.model import EmotionModel
from affetto.analysis.result import Failure
from affetto.analysis.store import Key, Store, Track
from affetto.audio.containers import unreadable
from affetto.audio.decode import read_tags
from affetto.errors import AffettoError, AudioError
from affetto.workers import Patience, run_each

# What follows decoding takes about a thousandth of the recording's length.
PATIENCE = Patience(base_s=30, per_audio_s=0.05)


class Batch:
    """Iterating gives a `Track` or a `Failure` for each of `files`, under the path given.

    Stored results come first, and the rest as they finish. Each is stored before it is handed
    over, so a killed run resumes. Failures are not stored: their cause may pass.
    """

    def __init__(
        self,
        files: Iterable[Path | Failure],
        model: EmotionModel,
        *,
        store: Store | None,
        min_change: float | None = None,
        jobs: int = -1,
        scheduler: str | None = None,
    ) -> None:
        # Text takes a fifth of the memory of a Path.
        self._files = [file if isinstance(file, Failure) else str(file) for file in files]
        self._store, self._jobs, self._scheduler = store, jobs, scheduler
        self._recipe = f"{model.fingerprint} min_change={min_change}"
        self._work = partial(_analyse, model=model, min_change=min_change, recipe=self._recipe)
        self.reused = self.analysed = self.failed = 0

    def __len__(self) -> int:
        return len(self._files)

    def __iter__(self) -> Generator[Track | Failure]:
        missing = []
        for file in self._files:
            if isinstance(file, Failure):
                self.failed += 1
                yield file
            elif track := self._stored(file):
                self.reused += 1
                yield _with_path(track, file)
            else:
                missing.append(file)
        # A cluster's workers have a working folder of their own.
        work = partial(self._work, folder=Path.cwd())
        done = run_each(
            work, missing, patience=PATIENCE, jobs=self._jobs, scheduler=self._scheduler
        )
        with closing(done):
            for file, outcome in done:
                if isinstance(outcome, AudioError):
                    self.failed += 1
                    yield Failure(file, str(outcome))
                    continue
                key, track = outcome
                if self._store:
                    self._store.put(key, track)
                self.analysed += 1
                yield _with_path(track, file)

    def _stored(self, file: str) -> Track | None:
        try:
            return self._store.get(Key.of(Path(file), self._recipe)) if self._store else None
        except OSError:  # The analysis will say why.
            return None


def _with_path(track: Track, path: str) -> Track:
    return replace(track, analysis=replace(track.analysis, path=path))


def _analyse(
    file: str, *, folder: Path, model: EmotionModel, min_change: float | None, recipe: str
) -> tuple[Key, Track]:
    path = folder / file
    try:
        # Taken first, so that a file which changes meanwhile is analysed again next time.
        key = Key.of(path, recipe)
        tags = read_tags(path)
        analysis = analyze_source(path, model, min_change=min_change)
    except AffettoError:
        raise
    except OSError as error:
        raise unreadable(error) from None
    except Exception as error:
        raise AudioError(f"its analysis failed: {type(error).__name__}: {error}") from None
    return key, Track(analysis, tags.get("title"), tags.get("artist"))
