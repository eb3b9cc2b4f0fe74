"""`affetto init`."""

from pathlib import Path
from typing import Annotated

import typer

from affetto.text import printable


def init(
    folder: Annotated[
        Path, typer.Argument(file_okay=False, help="A new folder, or a project to update.")
    ],
) -> None:
    """Write a project for `kedro run`, or update one after an upgrade. Your files are kept."""
    from affetto.project import write_project

    folder = folder.expanduser().resolve()
    changed = write_project(folder)
    state = f"Files written or removed: {len(changed)}." if changed else "Nothing had to change."
    typer.echo(printable(f"{state} The project is in {folder}"))
    typer.echo("There, `kedro run` tries the demo corpus. Your settings go in conf/local.")
