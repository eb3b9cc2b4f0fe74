"""`affetto corpus`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from affetto.analysis.result import Curve
from affetto.errors import DataError, SettingsError
from affetto.text import printable


def corpus(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="The music to choose from.")
    ],
    destination: Annotated[Path, typer.Argument(help="A new folder for the corpus.")],
    metadata: Annotated[
        Path | None,
        typer.Option(help="A table with a column file, and any of artist, title, genre or others."),
    ] = None,
    size: Annotated[int | None, typer.Option(min=1, help="How many tracks; all if unset.")] = None,
    rank_by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Take the highest of this column first.")
    ] = None,
    genre: Annotated[
        list[str] | None, typer.Option(help="Take this genre only. May be repeated.")
    ] = None,
    balance_genres: Annotated[
        bool, typer.Option("--balance-genres", help="Share --size equally among the genres.")
    ] = False,
    per_artist: Annotated[
        int | None, typer.Option(min=1, help="The most songs by one artist.")
    ] = None,
    min_length: Annotated[float, typer.Option(min=0, help="The shortest song, in seconds.")] = 0,
    max_length: Annotated[float, typer.Option(min=1, help="The longest song, in seconds.")] = 600,
    excerpt: Annotated[
        float, typer.Option(min=0, help="Seconds to cut from each song; 0 keeps it whole.")
    ] = 45,
    prefer_varied: Annotated[
        bool, typer.Option("--prefer-varied", help="Prefer songs whose predicted emotion varies.")
    ] = False,
    seed: Annotated[int, typer.Option(help="Decides ties, excerpts and track numbers.")] = 0,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes; all cores if unset.")] = None,
) -> None:
    """Choose songs from a folder, drop duplicates by their sound, and cut excerpts for a study."""
    from affetto.analysis.finding import find_audio
    from affetto.analysis.store import store_path
    from affetto.corpora.building.build import CHOSEN, build_corpus, check_destination, summarise
    from affetto.corpora.building.selection import Rules
    from affetto.corpora.building.songs import describe_songs
    from affetto.options import parse

    if rank_by and not metadata:
        raise SettingsError("--rank-by needs --metadata, the table that holds the column")
    options = {
        **{"size": size, "excerpt": excerpt, "min_length": min_length, "max_length": max_length},
        **{"genres": genre or (), "balance_genres": balance_genres, "per_artist": per_artist},
    }
    rules = parse(Rules, options | {"seed": seed}, key="affetto corpus")
    check_destination(destination)
    files = []
    for found in find_audio([folder]):
        if isinstance(found, Path):
            files.append(found)
        else:
            typer.echo(printable(f"{found.path}: {found.error}"), err=True)
    if not files:
        raise DataError(f"there is no music to choose from in {folder}")
    selection = build_corpus(
        describe_songs(files, folder, metadata=metadata, rank_by=rank_by),
        destination,
        rules,
        cache=store_path().parent / "fingerprints",
        jobs=jobs or -1,
        predict=partial(_predict, jobs=jobs or -1) if prefer_varied else None,
    )
    typer.echo(f"Of {len(selection)} files: {summarise(selection)}.")
    if size and (chosen := (selection["outcome"] == CHOSEN).sum()) < size:
        typer.echo(f"Only {chosen} of the {size} tracks asked for could be chosen.", err=True)
    typer.echo(f"The corpus is in {destination}. Its selection.csv gives each file's reason.")


def _predict(files: list[Path], *, jobs: int) -> Iterator[tuple[Path, Curve]]:
    from rich.progress import track

    from affetto.analysis.batch import Batch
    from affetto.analysis.loading import find_model
    from affetto.analysis.store import Track, open_store

    with open_store() as store:
        for result in track(Batch(files, find_model(), store=store, jobs=jobs), "Analysing"):
            if isinstance(result, Track):
                yield Path(str(result.analysis.path)), result.analysis.curve
