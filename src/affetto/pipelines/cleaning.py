"""The cleaning stage: labels from ratings, and the analysis of those ratings."""

import pandas as pd
from kedro.pipeline import Node

from affetto.annotations.cleaning import Recipe, clean
from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.reports.page import render
from affetto.reports.ratings.analysis import analyse
from affetto.reports.ratings.findings import Analysis
from affetto.reports.sections import Sections


class Settings(Recipe):
    analysis: Analysis = Analysis()


def clean_ratings(corpus: Corpus, settings: Settings) -> tuple[Labels, pd.DataFrame]:
    cleaned = clean(corpus, settings)
    return cleaned.labels, cleaned.after.removals


def list_static_labels(labels: Labels) -> pd.DataFrame:
    if labels.static is None:
        return pd.DataFrame()
    return labels.static_kept.reset_index()


def analyse_ratings(
    corpus: Corpus, settings: Settings, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, Sections]:
    # Cleaning again is cheaper than storing every rater's resampled curve between the nodes.
    report = analyse(clean(corpus, settings), settings.analysis, seed=seed)
    return report.annotations, report.raters, report.sections


def report_ratings(corpus: Corpus, sections: Sections) -> str:
    return render(corpus, [sections])


NODES = [
    Node(clean_ratings, ["corpus", "params:cleaning"], ["labels", "removals"], name="clean"),
    Node(list_static_labels, "labels", "labels_static", name="list_static_labels"),
    Node(
        analyse_ratings,
        ["corpus", "params:cleaning", "params:seed"],
        ["annotations", "raters", "ratings_sections"],
        name="analyse_ratings",
    ),
    Node(report_ratings, ["corpus", "ratings_sections"], "ratings_report", name="report_ratings"),
]
