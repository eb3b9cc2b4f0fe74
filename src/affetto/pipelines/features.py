"""The features stage: extracts the sets that the tasks ask for."""

from pathlib import Path
from typing import Any

import pandas as pd
from kedro.pipeline import Node

from affetto.corpora.corpus import Corpus
from affetto.features.tables import FeatureTables, extract_tables
from affetto.pipelines.tasks import find_tasks


def extract_features(
    corpus: Corpus,
    entries: dict[str, Any],
    cache: Path,
    jobs: int,
    scheduler: str | None,
    *tasks: Any,
) -> tuple[FeatureTables, pd.DataFrame]:
    # Kedro types a task's settings only when one of that task's own nodes is in the run.
    typed = [
        task.Settings.model_validate(settings)
        for task, settings in zip(find_tasks().values(), tasks, strict=True)
    ]
    wanted = [name for settings in typed for name in settings.wanted_features(corpus)]
    tables = extract_tables(corpus, wanted, entries, cache=cache, jobs=jobs, scheduler=scheduler)
    return tables, tables.skipped


def nodes(tasks: list[str]) -> list[Node]:
    inputs = ["corpus", "params:feature_sets", "feature_cache", "params:jobs", "params:scheduler"]
    inputs += [f"params:{task}" for task in tasks]
    return [Node(extract_features, inputs, ["feature_tables", "skipped_files"], name="extract")]
