"""Every analysis that a corpus's columns allow, as report sections and as tables."""

from dataclasses import dataclass

import pandas as pd

from affetto.annotations.cleaning import Cleaned
from affetto.annotations.published import PUBLISHED
from affetto.reports.ratings.cleaning import describe_raters, describe_removals, describe_swap
from affetto.reports.ratings.curves import describe_curves
from affetto.reports.ratings.findings import KEYS, Analysis, Findings
from affetto.reports.ratings.listeners import describe_listeners
from affetto.reports.ratings.participants import describe_participants
from affetto.reports.ratings.scales import describe_scales
from affetto.reports.ratings.static import describe_static
from affetto.reports.sections import Sections


@dataclass(frozen=True)
class RatingsReport:
    """annotations: `statistic, dimension, subset, value, published`.
    raters: a row per `rater, table, dimension`. It has no columns where raters are unknown.
    """

    annotations: pd.DataFrame
    raters: pd.DataFrame
    sections: Sections


def analyse(cleaned: Cleaned, settings: Analysis | None = None, *, seed: int = 0) -> RatingsReport:
    """Analyse the ratings as they are once corrected, before any filter."""
    study, out = cleaned.before, Findings(settings or Analysis(), seed)
    describe_removals(cleaned, out)
    describe_swap(cleaned, out)
    if study.scales:
        describe_participants(study, out)
        describe_static(study, cleaned.labels, out)
        describe_scales(study, out)
        describe_listeners(study, out)
    else:
        out.lacks("Static agreement, factors and listener effects", "ratings.csv")
    if study.panels:
        describe_curves(study, cleaned.labels, out)
    else:
        out.lacks("Agreement on curves and over time", "curves.csv")
    describe_raters(study, out)

    published = PUBLISHED.get(study.corpus.name, {})
    annotations = pd.DataFrame(
        [(*key, value, published.get(key)) for key, value in out.values.items()],
        columns=[*KEYS, "value", "published"],
    ).astype({"value": float, "published": float})
    compared = annotations.dropna(subset="published")
    out.section("Published against reproduced")
    out.table(
        compared.assign(difference=compared["value"] - compared["published"]),
        "The papers' figures beside those of this run.",
    )
    out.section("What the corpus lacks")
    out.table(
        pd.DataFrame(out.lacking.items(), columns=["analysis", "needs"]),
        "These analyses were not run.",
    )
    raters = pd.DataFrame()
    if out.rater_tables:
        raters = pd.concat(out.rater_tables).set_index(["rater", "table", "dimension"])
        raters = raters.reset_index()
    return RatingsReport(annotations, raters, Sections([p for p in out.parts if p.blocks]))
