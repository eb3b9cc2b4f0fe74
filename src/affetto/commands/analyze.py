"""`affetto analyze`: the emotion of files and folders."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from affetto.errors import SettingsError


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    parquet = "parquet"


_BY_SUFFIX = {f".{each}": each for each in Format} | {
    ".jsonl": Format.json,
    ".ndjson": Format.json,
    ".pq": Format.parquet,
}


def analyze(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", readable=False, help="Audio or video files, and folders to search."
        ),
    ],
    format: Annotated[
        Format | None,
        typer.Option(
            "--format",
            "-f",
            case_sensitive=False,
            help="By default, what the name of --output says, or else a table.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the results to this file."),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an HTML page to explore them.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="FILE|URI", help="Your own model: a file, or an MLflow URI."),
    ] = None,
    min_change: Annotated[
        float | None,
        typer.Option(
            metavar="X", help="How much emotion must change at a boundary. 0 keeps every candidate."
        ),
    ] = None,
    jobs: Annotated[
        int,
        typer.Option(
            "--jobs", "-j", metavar="N", show_default="all cores", help="Files analysed at once."
        ),
    ] = -1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's cluster.")
    ] = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Neither reuse stored results nor store new ones.")
    ] = False,
) -> None:
    """Find the emotion of music: valence, arousal, GEMS, cues, a curve and segments.

    The exit status is 1 if some files failed, and 2 if the run could not be made.
    """
    from contextlib import ExitStack, closing

    from affetto.workers.process import ONE_THREAD

    os.environ.update(ONE_THREAD)  # Before NumPy is imported, which reads it.

    from affetto.analysis import outputs
    from affetto.analysis.batch import Batch
    from affetto.analysis.finding import find_audio
    from affetto.analysis.loading import find_model
    from affetto.analysis.store import open_store
    from affetto.segmentation.emotion import check_min_change

    format = format or _BY_SUFFIX.get(output.suffix.lower() if output else "", Format.table)
    if format is Format.parquet and output is None:
        raise SettingsError("--format parquet needs --output FILE")
    if jobs == 0:
        raise SettingsError("--jobs must be a number of processes, or -1 for all cores; got 0")
    check_min_change(min_change)
    outputs.check_targets([output, report], inputs=[*paths, *([Path(model)] if model else [])])
    with ExitStack() as stack:
        batch = Batch(
            find_audio(paths),
            find_model(model),
            store=None if no_cache else stack.enter_context(open_store()),
            min_change=min_change,
            jobs=jobs,
            scheduler=scheduler,
        )
        results = stack.enter_context(closing(iter(batch)))
        outputs.deliver(results, total=len(batch), format=format, output=output, report=report)
    if len(batch) > 1 or output:
        counts = f"{batch.analysed} analysed, {batch.reused} unchanged, {batch.failed} failed"
        print(counts, file=sys.stderr)
    raise typer.Exit(1 if batch.failed else 0)
