"""Importing the libraries that come with an optional extra."""

import importlib
from types import ModuleType

from affetto.errors import SettingsError


def require(module: str, *, extra: str) -> ModuleType:
    """Import `module`, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise SettingsError(
            f"{error.name} is not installed. In the project's folder, run: "
            f'.venv/bin/pip install -c constraints.txt -e ".[{extra}]"'
        ) from None
