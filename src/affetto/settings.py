"""Kedro's project settings."""

import warnings

from affetto.pipelines.configuration import CorpusConfigLoader
from affetto.pipelines.hooks import ProjectHooks
from affetto.pipelines.session import Session

# These come on every run, and users can do nothing about them.
for _message in (
    r"register_new_resolver\(\) is deprecated",  # Kedro and kedro-mlflow call it.
    r".*Add type hints to the `predict` method",  # It is kedro-mlflow's method.
    r"One or more dataset names contain '\.'",  # The release pipeline reads a corpus's model.
):
    warnings.filterwarnings("ignore", message=_message)

SESSION_CLASS = Session
HOOKS = (ProjectHooks(),)
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONFIG_LOADER_CLASS = CorpusConfigLoader
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local",
    "config_patterns": {"mlflow": ["mlflow*"]},
    "merge_strategy": {"parameters": "soft", "mlflow": "soft"},
}
