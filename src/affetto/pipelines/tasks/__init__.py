"""A module per task. Each is found by its name, which is also its section of the settings.

A task exposes `Settings`, whose `wanted_features(corpus)` lists the feature sets to extract, and
two lists of nodes: `TRAINING`, and `EVALUATION`, which gives `scores_<task>` and `sections_<task>`.
"""

import importlib
import pkgutil
from types import ModuleType


def find_tasks() -> dict[str, ModuleType]:
    """The tasks, with the static one first."""
    names = sorted((found.name for found in pkgutil.iter_modules(__path__)), key="static".__ne__)
    return {name: importlib.import_module(f"{__name__}.{name}") for name in names}
