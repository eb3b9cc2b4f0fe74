"""Where a run's results go: the terminal or a file, the report, and the progress bar."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from affetto.analysis import formats
from affetto.analysis.formats import Result
from affetto.analysis.store import Track
from affetto.audio.decode import AUDIO_SUFFIXES
from affetto.errors import SettingsError
from affetto.files import replacing

_REDRAW_S = 0.1


def check_targets(targets: Sequence[Path | None], *, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, a file that cannot or must not be written."""
    named = [target for target in targets if target]
    taken = {os.path.realpath(path) for path in inputs} if named else set()
    for target in named:
        real = Path(os.path.realpath(target))
        if os.path.isdir(real):  # noqa: PTH112
            raise SettingsError(f"{target} is a folder; name a file to write")
        if str(real) in taken or AUDIO_SUFFIXES & {target.suffix.lower(), real.suffix.lower()}:
            raise SettingsError(f"{target} would take the place of an input or of another output")
        taken.add(str(real))
        try:
            if not _is_device(target):
                real.parent.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=real.parent).close()
        except OSError as error:
            raise SettingsError(f"{target} cannot be written: {error.strerror}") from None


def deliver(
    results: Iterable[Result], *, total: int, format: str, output: Path | None, report: Path | None
) -> None:
    """Write each result as it comes. Files appear once they are whole."""
    with ExitStack() as stack:
        if report:
            # On disk, so that memory stays flat and the report can follow the other output.
            kept = stack.enter_context(tempfile.TemporaryFile("w+"))
            results = _keeping(results, kept)
        with _progress(results, total) as shown:
            _write(shown, format, output, detailed=total == 1)
        if report:
            from affetto.reports.collection import write_report

            kept.seek(0)
            write_report((formats.from_record(json.loads(line)) for line in kept), report)


def _write(results: Iterable[Result], format: str, output: Path | None, *, detailed: bool) -> None:
    with ExitStack() as stack:
        if output and not _is_device(output):
            output = stack.enter_context(replacing(output.resolve()))
        if output and format == "parquet":
            formats.write_parquet(results, output)
            return
        file = sys.stdout
        if output:
            file = stack.enter_context(
                output.open("w", encoding="utf-8", errors="backslashreplace")
            )
        if format == "table":
            formats.write_table(results, file, detailed=detailed)
        else:
            {"csv": formats.write_csv, "json": formats.write_json}[format](results, file)


def _is_device(path: Path) -> bool:
    """Such as /dev/null or a pipe, which is written to and never replaced."""
    return path.exists() and not path.is_file()


def _keeping(results: Iterable[Result], file: IO[str]) -> Iterator[Result]:
    for result in results:
        if isinstance(result, Track):
            path = str(Path(str(result.analysis.path)).absolute())
            print(json.dumps(formats.to_record(result) | {"path": path}), file=file)
        yield result


@contextmanager
def _progress(results: Iterable[Result], total: int) -> Iterator[Iterable[Result]]:
    if total < 2 or not sys.stderr.isatty():
        yield results
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True, soft_wrap=True, markup=False, emoji=False, highlight=False),
        auto_refresh=False,  # Its thread would keep the workers from being forked.
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )
    task = bar.add_task("Analysing", total=total)

    def counted() -> Iterator[Result]:
        drawn_at = 0.0
        for result in results:
            bar.advance(task)
            if time.monotonic() > drawn_at + _REDRAW_S:
                bar.refresh()
                drawn_at = time.monotonic()
            yield result

    with bar:
        yield counted()
