"""The release's report: scores across corpora, and where held-out tracks are placed."""

import pandas as pd

from affetto.analysis.model import EmotionModel
from affetto.analysis.release.scoring import quadrant_shares
from affetto.corpora.corpus import Corpus
from affetto.evaluation.scores import score_table
from affetto.evaluation.static.scoring import MEAN
from affetto.reports.page import render
from affetto.reports.sections import Section, Sections, table


def pooled_corpus(model: EmotionModel) -> Corpus:
    """Stands for a release's corpora wherever one corpus's name, credit and caveat are shown."""
    credit, caveat = (" ".join(model.about[key]) for key in ("credit", "caveat"))
    return Corpus("release", pd.DataFrame(), credit=credit, caveat=caveat)


def release_page(
    corpus: Corpus, scores: pd.DataFrame, predictions: pd.DataFrame, *, model: str
) -> str:
    blocks = [
        table(
            score_table(scores[scores["target"] != MEAN], ["protocol", "model", "target"]),
            "pooled: folds by artist over all corpora. cross_corpus: trained on the others alone",
        ),
        table(quadrant_shares(predictions, model=model), "Quadrants of held-out tracks"),
    ]
    return render(corpus, [Sections([Section("Scores", blocks)])])
