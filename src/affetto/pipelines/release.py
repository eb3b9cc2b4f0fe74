"""The release pipeline: one model for `affetto analyze`, from the real corpora that are present."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.pipeline import Node, Pipeline

from affetto.analysis.model import EmotionModel
from affetto.analysis.release.scoring import quadrant_shares, score_release
from affetto.analysis.release.settings import ReleaseSettings
from affetto.analysis.release.training import Release, train_release
from affetto.annotations.cleaning import clean
from affetto.corpora.corpus import Corpus
from affetto.corpora.readers import is_present, read_corpus
from affetto.errors import DataError, SettingsError
from affetto.evaluation.scores import COLUMNS, score_table
from affetto.features.tables import extract_tables
from affetto.models.common_scale import RatedCorpus
from affetto.models.static import StaticModel
from affetto.options import build, parse
from affetto.pipelines import cleaning, ingestion
from affetto.pipelines.tracking import log_experiment
from affetto.reports.page import render
from affetto.reports.sections import Section, Sections, table
from affetto.segmentation.segmenter import Segmenter

logger = logging.getLogger(__name__)

REGISTERED_NAME = "affetto"


def gather(parameters: dict[str, Any], cache: Path) -> dict[str, RatedCorpus]:
    """Which corpora there are is known only now, so their first stages run within this node."""
    rated = {}
    for name, mapping in _settings(parameters["release"]).corpora.items():
        if name not in parameters["corpora"]:
            raise SettingsError(f"release.corpora.{name}: there is no such entry under corpora")
        entry = parameters["corpora"][name]
        reading = ingestion.Settings.model_validate(entry["ingestion"])
        if reading.reader == "demo":
            raise SettingsError(
                f"release.corpora.{name}: a release is trained on real ratings only"
            )
        if mapping is None or not is_present(name, parameters["raw"], reading):
            logger.info("%s is left out: it is switched off, or not in %s", name, parameters["raw"])
            continue
        corpus = read_corpus(name, parameters["raw"], reading)
        tables = extract_tables(
            corpus,
            ["cues"],
            parameters["feature_sets"],
            cache=cache,
            jobs=parameters["jobs"],
            scheduler=parameters["scheduler"],
        )
        labels = clean(corpus, cleaning.Settings.model_validate(entry["cleaning"])).labels
        if labels.static is not None and len(tables.clips["cues"]):
            rated[name] = RatedCorpus(corpus, labels, tables.clips["cues"])
    if not rated:
        raise DataError(f"none of release.corpora is in {parameters['raw']} with its audio")
    return rated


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
    title = Corpus("release", pd.DataFrame(), credit=" ".join(model.about["credit"]))
    ours = scores[scores["model"] == name]
    log_experiment(
        title,
        ours.assign(protocol="release", target=ours["target"] + "." + ours["protocol"]),
        fingerprint=release.fingerprint,
        params=model.emotion.about["params"] | model.about["tracks"],
        trials=release.trials,
        model=model,
        loader="affetto.analysis.model",
        register_as=REGISTERED_NAME,
    )
    blocks = [
        table(
            score_table(scores[scores["target"] != "mean"], ["protocol", "model", "target"]),
            "pooled: folds by artist over all corpora. cross_corpus: trained on the others alone",
        ),
        table(quadrant_shares(release.predictions, model=name), "Quadrants of held-out tracks"),
    ]
    return scores, release.predictions, render(title, [Sections([Section("Scores", blocks)])])


def _settings(settings: dict[str, Any]) -> ReleaseSettings:
    return parse(ReleaseSettings, settings, key="release")


PIPELINE = Pipeline(
    [
        Node(gather, ["parameters", "feature_cache"], "release.rated", name="gather"),
        Node(
            train,
            [
                *(
                    "release.rated",
                    "rwc_sections.model_segments",
                    "params:release",
                    "params:models",
                ),
                *("params:seed", "params:jobs", "release.studies"),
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
