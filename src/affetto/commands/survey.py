"""`affetto survey`, `affetto survey-export` and `affetto survey-delete`."""

import tempfile
from contextlib import ExitStack, closing, suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from affetto.errors import SettingsError

StudyFile = Annotated[Path, typer.Argument(help="The study's YAML file.", show_default=False)]


class Task(StrEnum):
    game = "game"
    continuous = "continuous"
    segments = "segments"
    scales = "scales"


def survey(
    study: Annotated[
        Path | None,
        typer.Argument(help="The study's YAML file. With --demo: a folder to keep the demo in."),
    ] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Serve synthetic music.")] = False,
    task: Annotated[Task | None, typer.Option(help="The demo's task; by default the game.")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free port.")] = 8000,
) -> None:
    """Serve a listening study."""
    if not demo and (study is None or task):
        raise SettingsError("Name a study file, which sets the task, or try --demo")
    from affetto.survey import app
    from affetto.survey.demo import write_demo
    from affetto.survey.survey import Survey

    with ExitStack() as stack, suppress(KeyboardInterrupt):
        listener = stack.enter_context(app.listen(host, port))
        if study is None:
            study = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="affetto-")))
            typer.echo("Answers are not kept. To keep them, run: affetto survey --demo FOLDER")
        if demo:
            study = write_demo(study, (task or Task.game).value)
        opened = Survey.open(study, create=True)
        stack.enter_context(closing(opened.store))
        opened.prepare()
        server = app.create_server(opened)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        typer.echo(f"Study:        {study}, {len(opened.tracks)} tracks")
        typer.echo(f"Participants: {address}/")
        typer.echo(f"Owner:        {address}/owner.html#{quote(app.owner_secret(opened))}")
        server.run([listener])


def survey_export(
    study: StudyFile,
    folder: Annotated[
        Path | None, typer.Argument(help="Where to write it; by default data/01_raw/NAME.")
    ] = None,
) -> None:
    """Write a study's answers as a corpus for `kedro run`."""
    from affetto.survey import export
    from affetto.survey.survey import Survey

    opened = Survey.open(study)
    folder = folder or Path("data", "01_raw", opened.name)
    with closing(opened.store):
        tables = export.export(opened, folder)
    sizes = ", ".join(f"{name}.csv ({len(table)} rows)" for name, table in tables.items())
    typer.echo(f"Wrote {folder}: {sizes}")
    if declared := export.register(opened, folder, Path()):
        typer.echo(f"Declared the corpus in {declared}")
    else:
        target = f"conf/local/parameters_{opened.name}.yml"
        typer.echo(f"Copy {folder / export.SETTINGS} to {target} in the project")
    typer.echo(f"Next: kedro run --pipeline {opened.name}")


def survey_delete(
    study: StudyFile,
    participant: Annotated[str, typer.Argument(help="A rater id or a worker id.")],
) -> None:
    """Delete all that a study holds about one participant."""
    from affetto.survey import people
    from affetto.survey.survey import Survey

    with closing(Survey.open(study).store) as store:
        people.delete(store, participant)
    typer.echo(f"Deleted {participant}. Export again to remove them from an earlier export.")
