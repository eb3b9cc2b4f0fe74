"""The features stage: extracts the sets that the tasks ask for."""

from pathlib import Path
from typing import Any

import pandas as pd
from kedro.pipeline import Node

from affetto.corpora.corpus import Corpus
from affetto.features.tables import FeatureTables, extract_tables


def extract_features(
    corpus: Corpus, entries: dict[str, Any], cache: Path, jobs: int, *tasks: Any
) -> tuple[FeatureTables, pd.DataFrame]:
    wanted = [name for task in tasks for name in task.wanted_features(corpus)]
    tables = extract_tables(corpus, wanted, entries, cache=cache, jobs=jobs)
    return tables, tables.skipped


def nodes(tasks: list[str]) -> list[Node]:
    inputs = ["corpus", "params:feature_sets", "feature_cache", "params:jobs"]
    inputs += [f"params:{task}" for task in tasks]
    return [Node(extract_features, inputs, ["feature_tables", "skipped_files"], name="extract")]
