"""The `affetto` command."""

import atexit
import gc
import io
import signal
import sys
from typing import Annotated

import typer

from affetto.commands import analyze, corpus, init, search, survey
from affetto.errors import AffettoError
from affetto.text import error_message

# At exit, Python would search all the libraries' objects for garbage: a fifth of a short run.
atexit.register(gc.freeze)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(analyze.analyze, search.search, search.playlist, init.init, corpus.corpus),
    *(survey.survey, survey.survey_export, survey.survey_delete),
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("affetto", version("affetto"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Affetto recognises emotion in music."""


def __getattr__(name: str) -> object:
    """Kedro fails unless a project's `cli` module has a group `cli` of extra `kedro` commands."""
    if name != "cli":
        raise AttributeError(name)
    from affetto.pipelines.console import prepare_kedro

    globals()[name] = prepare_kedro()
    return globals()[name]


def main() -> None:
    """Run the command, and show Affetto's own errors without a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file's name may hold any character, or bytes that are no text at all.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    # As an exception, a request to stop also removes scratch files and ends the workers.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        app(prog_name="affetto")
    except (AffettoError, OSError) as error:
        print(error_message(error), file=sys.stderr)
        sys.exit(2)
