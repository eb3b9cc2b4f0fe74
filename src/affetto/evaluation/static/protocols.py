"""Which tracks each protocol of the static task trains and tests on."""

import numpy as np
import pandas as pd

from affetto.annotations.labels import Labels
from affetto.corpora.corpus import Corpus
from affetto.errors import DataError, SettingsError
from affetto.evaluation.splits import NEVER_TESTED, assign_folds, copies_of
from affetto.evaluation.static.settings import Protocol, StaticSettings
from affetto.models.examples import MIN_TRACKS, Examples, weights_from_errors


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
    weights, errors = np.ones(len(tracks)), None
    if settings.weigh_by_uncertainty and labels.static_error is not None:
        errors = labels.static_error.loc[tracks, targets]
        weights = weights_from_errors(rated.loc[tracks], errors)
    groups = corpus.tracks.set_index("track").loc[tracks, "group"].to_numpy(str)
    return Examples(features.loc[tracks], rated.loc[tracks], groups, weights, errors=errors)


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
