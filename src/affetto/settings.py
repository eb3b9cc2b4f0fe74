"""Kedro's project settings."""

import logging
import warnings

from affetto.pipelines.configuration import CorpusConfigLoader
from affetto.pipelines.hooks import ProjectHooks
from affetto.pipelines.session import Session

# These come on every run, and users can do nothing about them.
for _message in (
    r"register_new_resolver\(\) is deprecated",  # Kedro and kedro-mlflow call it.
    r"One or more dataset names contain '\.'",  # The release pipeline reads a corpus's model.
):
    warnings.filterwarnings("ignore", message=_message)
# This one is about a class of kedro-mlflow's, and MLflow overrides the filters to show it.
logging.getLogger("py.warnings").addFilter(
    lambda record: "Add type hints to the `predict` method" not in record.getMessage()
)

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
