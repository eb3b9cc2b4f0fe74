"""How the `kedro` command behaves with Affetto."""

import logging
import os
import sys
import sysconfig
import warnings
from functools import partial
from types import TracebackType

import click
from kedro.framework.cli.hooks import cli_hook_impl
from kedro.framework.startup import ProjectMetadata

from affetto.errors import AffettoError
from affetto.extras import check_installed, is_installed
from affetto.pipelines.command_line import run_command
from affetto.text import error_message

_EXTRA_OF_COMMAND = {"viz": "viz", "jupyter": "notebooks"}


@cli_hook_impl
def after_command_run(project_metadata: ProjectMetadata | None, command_args: list[str]) -> None:
    """Outside a project, Kedro says only that there is no such command."""
    if project_metadata is None and command_args[:1] in (["run"], ["mlflow"], ["jupyter"]):
        click.echo(
            "This folder is not in a Kedro project. Change to one, or make one for Affetto with "
            "`affetto init FOLDER`.",
            err=True,
        )


def prepare_kedro() -> click.Group:
    """Set up this process, and return our `run`, and stand-ins for commands that lack an extra."""
    _shorten_own_errors()
    _drop_unhelpful_advice()
    _prepare_mlflow_ui()
    stand_ins = [
        click.Command(
            name,
            callback=partial(check_installed, {f"kedro {name}": extra}),
            context_settings={"ignore_unknown_options": True, "allow_extra_args": True},
            help=f"Needs the extra {extra}.",
            add_help_option=False,
        )
        for name, extra in _EXTRA_OF_COMMAND.items()
        if not is_installed(extra)
    ]
    return click.Group("affetto", commands=[*stand_ins, run_command()])


def _shorten_own_errors() -> None:
    show_traceback = sys.excepthook

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        cause: BaseException | None = error
        while cause is not None and not isinstance(cause, AffettoError):
            cause = cause.__cause__
        if cause is None:
            show_traceback(kind, error, trace)
        else:
            print(f"\n{error_message(cause)}", file=sys.stderr)

    sys.excepthook = show


def _drop_unhelpful_advice() -> None:
    # After a failure Kedro suggests repeating the command, or resuming with --from-nodes, which
    # would skip the stages that a corrected setting changes. And --async gains nothing here.
    logging.getLogger("kedro.runner.sequential_runner").addFilter(
        lambda record: (
            record.funcName != "_suggest_resume_scenario" and "--async" not in str(record.msg)
        )
    )
    warnings.filterwarnings("ignore", message="Option '--pipeline' is deprecated")


def _prepare_mlflow_ui() -> None:
    """`kedro mlflow ui` looks for `mlflow` on the PATH, and that starts many processes."""
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.environ.setdefault("MLFLOW_WORKERS", "1")
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
