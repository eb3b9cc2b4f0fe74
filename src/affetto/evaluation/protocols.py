"""The static task's settings, and which tracks each protocol trains and tests on."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.errors import DataError, SettingsError
from affetto.evaluation.splits import assign_folds, copies_of
from affetto.features.tables import TABLE
from affetto.models.examples import Examples, weights_from_errors
from affetto.options import Options

Protocol = Literal["cleaned", "all_tracks", "official_split"]

BASELINE = "mean"
MIN_TRACKS = 15
NEVER_TESTED = -1


class StaticSettings(Options):
    """See conf/base/parameters_static.yml."""

    features: str
    model: str
    compare_features: list[str]
    compare_models: list[str]
    protocols: list[Protocol] = Field(min_length=1)
    targets: list[str] | None = Field(min_length=1)
    folds: int = Field(ge=2)
    inner_folds: int = Field(ge=2)
    trials: int = Field(ge=1)
    weigh_by_uncertainty: bool
    coverage: float = Field(gt=0, lt=1)

    def main_features(self, corpus: Corpus) -> str:
        """`auto` is `cues`, unless the corpus's own table covers far more tracks than its audio."""
        if self.features != "auto":
            return self.features
        tabled = 0 if corpus.features is None else len(corpus.features)
        return TABLE if tabled > 2 * corpus.tracks["audio"].notna().sum() else "cues"

    def wanted_features(self, corpus: Corpus) -> list[str]:
        return [self.main_features(corpus), *self.compare_features] if corpus.scales else []

    def experiments(self, corpus: Corpus, protocol: Protocol) -> list[tuple[str, str]]:
        """(features, model) pairs. Comparisons run under the main protocol only."""
        features = self.main_features(corpus)
        pairs = [(features, self.model), (features, BASELINE)]
        if protocol == self.protocols[0]:
            pairs += [(features, model) for model in self.compare_models]
            pairs += [(other, self.model) for other in self.compare_features]
        return list(dict.fromkeys(pairs))


def gather(
    corpus: Corpus, labels: Labels, features: pd.DataFrame, settings: StaticSettings
) -> Examples:
    """The tracks that have features and every target's label, dropped ones included."""
    assert labels.static is not None
    targets = settings.targets or list(labels.static)
    if unknown := [target for target in targets if target not in labels.static]:
        raise SettingsError(
            f"static.targets: {corpus.name} has no {', '.join(unknown)}; "
            f"it has {', '.join(labels.static)}"
        )
    rated = labels.static[targets].dropna()
    tracks = rated.index.intersection(features.index).sort_values()
    if len(tracks) < MIN_TRACKS:
        raise DataError(
            f"training needs at least {MIN_TRACKS} tracks with both ratings and usable audio or "
            f"precomputed features. {corpus.name} has {len(rated)} tracks rated on every scale, "
            f"and {len(tracks)} of them have features (docs/corpora.md says where audio goes)"
        )
    weights = np.ones(len(tracks))
    if settings.weigh_by_uncertainty and labels.static_error is not None:
        weights = weights_from_errors(rated.loc[tracks], labels.static_error.loc[tracks, targets])
    groups = corpus.tracks.set_index("track").loc[tracks, "group"].to_numpy(str)
    return Examples(features.loc[tracks], rated.loc[tracks], groups, weights)


def split(
    examples: Examples, protocol: Protocol, corpus: Corpus, labels: Labels, *, folds: int, seed: int
) -> tuple[Examples, np.ndarray] | None:
    """The protocol's tracks with the fold that tests each, or None where it does not apply."""
    if protocol != "all_tracks":
        examples = examples.rows(~examples.labels.index.isin(labels.static_dropped))
    if protocol != "official_split":
        if len(np.unique(examples.groups)) < 3:
            raise DataError(
                f"{corpus.name} has tracks of fewer than 3 groups (by {corpus.grouped_by}), "
                "which is too few to tune on some and test on others"
            )
        return examples, assign_folds(examples.groups, folds, seed=seed)
    if "split" not in corpus.tracks:
        return None
    tracks = corpus.tracks.set_index("track").loc[examples.labels.index]
    tested = tracks["split"].str.lower().isin(["test", "evaluation"]).to_numpy()
    training = ~tested & ~copies_of(tracks, tested)
    if not tested.any() or training.sum() < MIN_TRACKS or len(set(examples.groups[training])) < 2:
        return None
    return examples.rows(tested | training), np.where(tested, 0, NEVER_TESTED)[tested | training]
