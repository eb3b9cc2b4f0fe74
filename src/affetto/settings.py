"""Kedro's project settings."""

import warnings

from affetto.pipelines.configuration import CorpusConfigLoader
from affetto.pipelines.hooks import ProjectHooks

# Kedro and kedro-mlflow call this OmegaConf function on every run; users can do nothing about it.
warnings.filterwarnings("ignore", message=r"register_new_resolver\(\) is deprecated")

HOOKS = (ProjectHooks(),)
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONFIG_LOADER_CLASS = CorpusConfigLoader
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local",
    "merge_strategy": {"parameters": "soft", "mlflow": "soft"},
}
