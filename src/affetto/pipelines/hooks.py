"""Project hooks: which configuration is in use, and errors without a traceback."""

import sys
from types import TracebackType

from kedro.config import AbstractConfigLoader
from kedro.framework.context import KedroContext
from kedro.framework.hooks import hook_impl

from affetto.errors import AffettoError


class ProjectHooks:
    config_loader: AbstractConfigLoader | None = None
    """Kedro tells `register_pipelines` nothing, and it needs the run's list of corpora."""

    @hook_impl(tryfirst=True)
    def after_context_created(self, context: KedroContext) -> None:
        ProjectHooks.config_loader = context.config_loader
        _shorten_own_errors()


def _shorten_own_errors() -> None:
    show_traceback = sys.excepthook

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        cause: BaseException | None = error
        while cause is not None and not isinstance(cause, AffettoError):
            cause = cause.__cause__
        if cause is None:
            show_traceback(kind, error, trace)
        else:
            print(f"\nError: {cause}", file=sys.stderr)

    sys.excepthook = show
