"""`affetto search` and `affetto playlist`."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from affetto import Analysis, analyze
from affetto.analysis.display import clock
from affetto.errors import DataError, SettingsError
from affetto.text import printable

if TYPE_CHECKING:
    from affetto.analysis.search import Hit

MAX_PLAYLIST_TRACKS = 1000
_MOOD = "An emotion word such as calm or nostalgia, or a point such as 0.5,-0.3 (valence,arousal)."


class Listing(StrEnum):
    TABLE = "table"
    JSON = "json"


Results = Annotated[
    Path | None,
    typer.Option(
        help="Look in this output of `analyze --format json`, not in all that was analysed."
    ),
]
Within = Annotated[
    Path | None, typer.Option(exists=True, file_okay=False, help="Only files in this folder.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Also write this M3U playlist.")
]
Format = Annotated[Listing, typer.Option("--format", help="json prints one object a line.")]


def search(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="WORD", help="An emotion such as calm or nostalgia."),
    ] = None,
    point: Annotated[
        str | None, typer.Option(metavar="V,A", help="Valence and arousal, such as -0.5,0.3.")
    ] = None,
    like: Annotated[
        Path | None, typer.Option(help="Find tracks that feel like this audio file.")
    ] = None,
    segments: Annotated[bool, typer.Option("--segments", help="Find parts of tracks.")] = False,
    min_length: Annotated[
        float, typer.Option(min=0, help="The shortest segment, in seconds.")
    ] = 10.0,
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="How many to list.")] = 20,
    results: Results = None,
    within: Within = None,
    output: Output = None,
    listing: Format = Listing.TABLE,
) -> None:
    """Find analysed tracks or segments by an emotion word, a point or likeness to a track."""
    from affetto.analysis.moods import Mood, parse_mood
    from affetto.analysis.search import find_alike, find_segments, find_tracks

    if sum(map(bool, (words, point, like))) != 1:
        raise SettingsError("give one of: an emotion word such as calm, --point or --like")
    _check_output(output)
    example = _example(like, results) if like else None
    tracks = _collection(results, within)
    if example:
        mood = Mood(example.valence, example.arousal)
    else:
        mood = parse_mood(point or " ".join(words or []))
    if segments:
        others = (track for track in tracks if not (example and track.path == example.path))
        hits = find_segments(others, mood, count=count, min_length_s=min_length)
    elif example:
        hits = find_alike(tracks, example, count=count)
    else:
        hits = find_tracks(tracks, mood, count=count)
    if not hits:
        wanted = f"stable segment of {min_length:g} s or more" if segments else "other track"
        raise DataError(f"there is no {wanted} to list")
    _deliver(hits, mood.gems if mood.gems and not segments else "distance", output, listing)


def playlist(
    start: Annotated[str, typer.Option("--from", metavar="MOOD", help=_MOOD)],
    end: Annotated[str, typer.Option("--to", metavar="MOOD", help="The mood to end in.")],
    count: Annotated[
        int, typer.Option("--count", "-n", min=2, max=MAX_PLAYLIST_TRACKS, help="How many tracks.")
    ] = 12,
    results: Results = None,
    within: Within = None,
    output: Output = None,
    listing: Format = Listing.TABLE,
) -> None:
    """Make a playlist of analysed tracks that travels from one mood to another."""
    from affetto.analysis.moods import parse_mood
    from affetto.analysis.playlist import travel

    _check_output(output)
    hits = travel(_collection(results, within), parse_mood(start), parse_mood(end), count=count)
    _deliver(hits, "distance", output, listing)


def _check_output(output: Path | None) -> None:
    # Any other name could be a song's, after a slip on the command line.
    if output and output.suffix.lower() not in (".m3u", ".m3u8"):
        raise SettingsError(f"--output {output} must end in .m3u or .m3u8")


def _analyses(results: Path | None) -> Iterator[Analysis]:
    from affetto.analysis.saved import read_results
    from affetto.analysis.store import analysed

    return read_results(results) if results else (it.analysis for it in analysed(curves=False))


def _collection(results: Path | None, within: Path | None) -> Iterator[Analysis]:
    folder = within.resolve() if within else None
    found = False
    for analysis in _analyses(results):
        if folder is None or Path(str(analysis.path)).is_relative_to(folder):
            found = True
            yield analysis
    if not found:
        place = f" in {within or results}" if within or results else ""
        raise DataError(f"there is no analysed file{place}: run `affetto analyze FOLDER` first")


def _example(audio: Path, results: Path | None) -> Analysis:
    path = str(audio.resolve())
    return next((it for it in _analyses(results) if it.path == path), None) or analyze(path)


def _deliver(hits: list["Hit"], score: str, output: Path | None, listing: Listing) -> None:
    from affetto.analysis.playlist import write_m3u

    if output:
        write_m3u(hits, output)
    if listing is Listing.JSON:
        for hit in hits:
            typer.echo(json.dumps(asdict(replace(hit, score=round(hit.score, 3)))))
        return
    width = len(score)
    typer.echo(f"{score}  valence  arousal  {'part' if hits[0].segment else 'length':>11}  file")
    for hit in hits:
        span = f"{clock(hit.start_s)}-" * hit.segment + clock(hit.end_s)
        figures = f"{hit.score:{width}.2f}  {hit.valence:+7.2f}  {hit.arousal:+7.2f}  {span:>11}"
        typer.echo(f"{figures}  {_shown(Path(hit.path))}")


def _shown(path: Path) -> str:
    return printable(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
