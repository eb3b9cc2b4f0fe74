"""The release pipeline: one model for `affetto analyze`, from the real corpora that are present."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.pipeline import Node, Pipeline

from affetto.analysis.model import EmotionModel
from affetto.analysis.release.corpora import RatedCorpus, read_rated
from affetto.analysis.release.scoring import score_release
from affetto.analysis.release.settings import ReleaseSettings
from affetto.analysis.release.training import Release, train_release
from affetto.evaluation.scores import COLUMNS
from affetto.features.tables import extract_tables
from affetto.models.static import StaticModel
from affetto.options import build, parse
from affetto.pipelines import cleaning, ingestion
from affetto.pipelines.tracking import log_experiment
from affetto.reports.release import pooled_corpus, release_page
from affetto.segmentation.segmenter import Segmenter

REGISTERED_NAME = "affetto"


def gather(parameters: dict[str, Any], cache: Path) -> dict[str, RatedCorpus]:
    """Which corpora there are is known only now, so their first stages run within this node."""
    sources = {
        name: (ingestion.Settings(**entry["ingestion"]), cleaning.Settings(**entry["cleaning"]))
        for name, entry in parameters["corpora"].items()
    }
    workers = {key: parameters[key] for key in ("jobs", "scheduler")}
    extract = partial(extract_tables, entries=parameters["feature_sets"], cache=cache, **workers)
    return read_rated(
        _settings(parameters["release"]), sources, raw=parameters["raw"], extract=extract
    )


def train(
    rated: dict[str, RatedCorpus],
    segmenters: list[Segmenter],
    settings: dict[str, Any],
    models: dict[str, Any],
    seed: int,
    jobs: int,
    studies: Path,
) -> tuple[Release, EmotionModel]:
    chosen = _settings(settings)
    learner = build(models, chosen.model, StaticModel, key="models")
    segmenter = next(iter(segmenters), None)
    release = train_release(
        rated, chosen, learner, segmenter, seed=seed, jobs=jobs, studies=studies
    )
    return release, release.model


def evaluate(
    release: Release, settings: dict[str, Any], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    name, model = _settings(settings).model, release.model
    scores = score_release(release.predictions, model=name, seed=seed)[COLUMNS]
    corpus, ours = pooled_corpus(model), scores[scores["model"] == name]
    log_experiment(
        corpus,
        ours.assign(protocol="release", target=ours["target"] + "." + ours["protocol"]),
        fingerprint=release.fingerprint,
        params=model.emotion.about["params"] | model.about["tracks"],
        trials=release.trials,
        model=model,
        register_as=REGISTERED_NAME,
    )
    return (
        scores,
        release.predictions,
        release_page(corpus, scores, release.predictions, model=name),
    )


def _settings(settings: dict[str, Any]) -> ReleaseSettings:
    return parse(ReleaseSettings, settings, key="release")


PIPELINE = Pipeline(
    [
        Node(gather, ["parameters", "feature_cache"], "release.rated", name="gather"),
        Node(
            train,
            [
                *("release.rated", "rwc_sections.model_segments", "params:release"),
                *("params:models", "params:seed", "params:jobs", "release.studies"),
            ],
            ["release.training", "release.model"],
            name="train",
        ),
        Node(
            evaluate,
            ["release.training", "params:release", "params:seed"],
            ["release.scores", "release.predictions_static", "release.report"],
            name="evaluate",
        ),
    ],
    namespace="release",
    prefix_datasets_with_namespace=False,
)
