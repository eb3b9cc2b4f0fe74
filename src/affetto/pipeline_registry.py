"""A pipeline for each corpus in `conf/`, and one for each of its stages."""

from pathlib import Path

from kedro.framework.project import settings
from kedro.pipeline import Node, Pipeline
from kedro.utils import find_kedro_project

from affetto.errors import SettingsError
from affetto.pipelines import cleaning, evaluation, features, ingestion, release
from affetto.pipelines.configuration import SECTIONS
from affetto.pipelines.hooks import ProjectHooks
from affetto.pipelines.tasks import find_tasks

_SHARED_DATASETS = {"feature_cache"}


class _UnknownPipeline(SettingsError, KeyError):
    """Kedro expects a KeyError, whose message would be shown in quotes."""

    __str__ = SettingsError.__str__


class _Pipelines(dict[str, Pipeline]):
    def __missing__(self, name: str) -> Pipeline:
        whole = sorted(known for known in self if "." not in known and known != "__default__")
        stages = [known.removeprefix("demo") for known in self if known.startswith("demo.")]
        raise _UnknownPipeline(
            f"there is no pipeline {name!r}. Choose from {', '.join(whole)}. For one stage of a "
            f"corpus, add {', '.join(stages)}. A new corpus needs an entry under `corpora` in "
            "conf/local/parameters.yml."
        )


def register_pipelines() -> dict[str, Pipeline]:
    loader = ProjectHooks.config_loader
    if loader is None:
        root = find_kedro_project(Path.cwd()) or Path.cwd()
        loader = settings.CONFIG_LOADER_CLASS(
            str(root / settings.CONF_SOURCE), **settings.CONFIG_LOADER_ARGS
        )
    tasks = find_tasks()
    stages = {
        "ingestion": ingestion.NODES,
        "cleaning": cleaning.NODES,
        "features": features.nodes(list(tasks)),
        "training": [node for task in tasks.values() for node in task.TRAINING],
        "evaluation": [node for task in tasks.values() for node in task.EVALUATION]
        + evaluation.nodes(list(tasks)),
    }
    pipelines: dict[str, Pipeline] = {}
    for corpus in loader["parameters"]["corpora"]:
        parts = {f"{corpus}.{name}": _stage(nodes, name, corpus) for name, nodes in stages.items()}
        pipelines |= {corpus: Pipeline(list(parts.values())), **parts}
    return _Pipelines(__default__=pipelines["demo"], release=release.PIPELINE, **pipelines)


def _stage(nodes: list[Node], stage: str, corpus: str) -> Pipeline:
    """The nodes, on the datasets and settings of one corpus."""
    template = Pipeline(nodes, namespace=stage, prefix_datasets_with_namespace=False)
    names = (name.removeprefix("params:") for name in template.inputs() if "params:" in name)
    return Pipeline(
        template,
        namespace=corpus,
        inputs=template.inputs() & _SHARED_DATASETS,
        parameters={
            name: f"corpora.{corpus}.{name}" if name in {"name", *SECTIONS} else name
            for name in names
        },
    )
