"""How perceptual cues relate to emotion (thesis 3.4.2): correlations and pairwise interactions."""

import itertools

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.stats import false_discovery_control, spearmanr, zscore

from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.features.cues.perceptual import PERCEPTUAL
from affetto.features.tables import TABLE, FeatureTables

# A corpus's own table counts as rated cues, such as musicians', if it is no wider than this.
_MOST_RATED_CUES = 15
_FEWEST_TRACKS = 10


def relate_cues(corpus: Corpus, labels: Labels, tables: FeatureTables) -> pd.DataFrame:
    """`cue_effects` on the kept tracks, for each `source` of cues that the corpus has."""
    if labels.static is None:
        return pd.DataFrame()
    kept = labels.static_kept
    cues = _cue_tables(tables, corpus.features)
    effects = [cue_effects(table, kept).assign(source=name) for name, table in cues.items()]
    return pd.concat(effects, ignore_index=True) if effects else pd.DataFrame()


def _cue_tables(tables: FeatureTables, own: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
    """The automatic estimates, and the corpus's `own` table if it is a short list of cues."""
    found = {}
    if len(tables.clips.get("cues", ())):
        found["cues"] = tables.clips["cues"][list(PERCEPTUAL.values())].set_axis(PERCEPTUAL, axis=1)
    if own is not None and own.shape[1] <= _MOST_RATED_CUES:
        found[TABLE] = own
    return found


def cue_effects(cues: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """`test, cue, other, target, value, p, q`, over the tracks in both tables.

    A `correlation` is Spearman's rho. An `interaction` is the coefficient of the product of two
    standardised cues in a linear model that holds both. `q` is p after Benjamini and Hochberg's
    correction, within each kind of test. Columns that do not vary are left out.
    """
    cues, labels = cues.align(labels.dropna(), join="inner", axis=0)
    cues, labels = cues.loc[:, cues.nunique() > 1], labels.loc[:, labels.nunique() > 1]
    rows = []
    if len(cues) >= _FEWEST_TRACKS:
        for cue, target in itertools.product(cues, labels):
            rows.append(("correlation", cue, "", target, *spearmanr(cues[cue], labels[target])))
        for cue, other in itertools.combinations(cues, 2):
            a, b = zscore(cues[[cue, other]].to_numpy(float)).T
            design = np.column_stack([np.ones_like(a), a, b, a * b])
            for target in labels:
                fit = sm.OLS(zscore(labels[target].to_numpy(float)), design).fit()
                rows.append(("interaction", cue, other, target, fit.params[3], fit.pvalues[3]))
    effects = pd.DataFrame(rows, columns=["test", "cue", "other", "target", "value", "p"]).dropna()
    return effects.assign(q=effects.groupby("test")["p"].transform(false_discovery_control))
