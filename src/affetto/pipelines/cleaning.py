"""The cleaning stage: labels from ratings, and the analysis of those ratings."""

import pandas as pd
from kedro.pipeline import Node

from affetto.annotations.cleaning import Recipe, clean
from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.reports.page import render
from affetto.reports.sections import Section, Sections, table

Settings = Recipe


def clean_ratings(corpus: Corpus, settings: Settings) -> tuple[Labels, pd.DataFrame]:
    cleaned = clean(corpus, settings)
    return cleaned.labels, cleaned.after.removals


def list_static_labels(labels: Labels) -> pd.DataFrame:
    if labels.static is None:
        return pd.DataFrame()
    return labels.static.drop(labels.static_dropped).reset_index()


def analyse_ratings(removals: pd.DataFrame) -> Sections:
    totals = removals.groupby(["step", "unit"], sort=False)["count"].sum().reset_index()
    return Sections([Section("Cleaning", [table(totals, "What each step removed.")])])


def report_ratings(corpus: Corpus, sections: Sections) -> str:
    return render(corpus, [sections])


NODES = [
    Node(clean_ratings, ["corpus", "params:cleaning"], ["labels", "removals"], name="clean"),
    Node(list_static_labels, "labels", "labels_static", name="list_static_labels"),
    Node(analyse_ratings, "removals", "ratings_sections", name="analyse_ratings"),
    Node(report_ratings, ["corpus", "ratings_sections"], "ratings_report", name="report_ratings"),
]
