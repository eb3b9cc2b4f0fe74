"""The report's opening: headline scores, and which tracks they rest on."""

import pandas as pd

from affetto.corpora.corpus import Corpus
from affetto.evaluation.scores import score_table
from affetto.features.tables import FeatureTables
from affetto.reports.sections import Section, Sections, table, text


def overview(corpus: Corpus, tables: FeatureTables, scores: pd.DataFrame) -> Sections:
    covered = "; ".join(f"{name}: {len(clips)}" for name, clips in tables.clips.items())
    blocks = [
        text(
            f"{len(corpus.tracks)} tracks, {corpus.tracks['audio'].notna().sum()} with audio. "
            f"Tracks with features, by set: {covered}. Folds are split by {corpus.grouped_by}, "
            "and brackets hold 95% bootstrap intervals over those groups."
        )
    ]
    for task, rows in scores[scores["default"]].groupby("task", sort=False):
        features, model, protocol = rows[["features", "model", "protocol"]].iloc[0]
        caption = f"The {task} task: {model} on {features}, protocol {protocol}"
        blocks.append(table(score_table(rows, ["target"]), caption))
    if len(tables.skipped):
        blocks.append(table(tables.skipped, "Files that could not be used"))
    return Sections([Section("Headline", blocks)])
