"""Joining frames to annotated boundaries."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from affetto.corpora.corpus import Corpus
from affetto.errors import SettingsError
from affetto.evaluation.segments.agreement import boundaries_by_scale, emotional
from affetto.evaluation.segments.scoring import CONSENSUS, references
from affetto.evaluation.segments.settings import SegmentSettings
from affetto.features.tables import FeatureTables
from affetto.segmentation.detector import Detector, Example
from affetto.segmentation.frames import FRAMES


def reference_boundaries(
    segments: pd.DataFrame, settings: SegmentSettings
) -> dict[str, dict[str, np.ndarray]]:
    """Each reference's boundaries by track. The main one is first; structural raters follow."""
    raters = sorted(set(segments["rater"]))
    for key, names in [
        ("reference", {settings.reference} - {CONSENSUS}),
        ("structural_raters", set(settings.structural_raters)),
    ]:
        if unknown := names - set(raters):
            raise SettingsError(
                f"segments.{key}: there is no rater {min(unknown)!r}; there are {', '.join(raters)}"
            )
    agreeing = emotional(segments, settings.structural_raters)
    targets = {
        name: references(agreeing if name == CONSENSUS else segments, name)
        for name in (settings.reference, *settings.structural_raters)
    }
    if settings.other_references:
        # These only score, so they add no track to learn from.
        same = agreeing[agreeing["track"].isin(targets[settings.reference])]
        targets["any rater"] = references(same, least=1)
        targets |= {f"{name} changes": own for name, own in boundaries_by_scale(same).items()}
    return targets


def usable_tracks(
    corpus: Corpus,
    tables: FeatureTables,
    sets: Iterable[str],
    targets: Mapping[str, Mapping[str, np.ndarray]],
) -> pd.DataFrame:
    """The tracks that have all feature `sets`. Each is learnt from the first reference it has."""
    truths = {
        track: times for own in reversed(list(targets.values())) for track, times in own.items()
    }
    usable = (
        tables.table("+".join(dict.fromkeys([FRAMES, *sets])))
        .index.intersection(list(truths))
        .sort_values()
    )
    tracks = corpus.tracks.set_index("track").reindex(usable, columns=["group", "recording"])
    return (
        tracks.rename_axis("track")
        .assign(
            duration_s=tables.clips[FRAMES].get("frames.duration_s"),
            truth=pd.Series(truths, dtype=object),
        )
        .loc[usable]
    )


def examples_for(
    detector: Detector, tracks: pd.DataFrame, tables: FeatureTables
) -> dict[str, Example]:
    return {
        track: Example(
            detector.prepare(timeline), *tracks.loc[track, ["truth", "duration_s", "group"]]
        )
        for track, timeline in tables.timelines(detector.features)
        if track in tracks.index
    }
