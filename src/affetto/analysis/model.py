"""The model behind `affetto analyze`, and its saved format."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from affetto.bundles import kind_of, load_bundle
from affetto.emotions import GEMS, SCALES, emotion_scales, to_unit_scale
from affetto.errors import DataError
from affetto.features.cues import Cues
from affetto.models.regressor import Regressor
from affetto.segmentation.segmenter import Segmenter

SHIPPED = Path(__file__).with_name("model.zip")
# Raise this when the same model would give a recording another result.
_ANALYZER_VERSION = 1


@dataclass(frozen=True)
class EmotionModel:
    """`emotion` predicts valence and arousal from -1 to 1, and `gems` the nine shares."""

    FORMAT_VERSION: ClassVar[int] = 1

    emotion: Regressor
    gems: Regressor
    segmenter: Segmenter
    about: dict[str, Any] = field(default_factory=dict)
    fingerprint: str = ""
    """Set on loading: it changes with the file and with the code that applies it."""


def load_model(path: Path | None = None) -> EmotionModel:
    """The shipped model, another from the release pipeline, or a corpus's own static model.

    A static model takes the place of the shipped one for valence and arousal, or for GEMS.
    """
    file = path or SHIPPED
    if not file.is_file():
        raise DataError(f"there is no model at {file}")
    if kind_of(file) == Regressor.__name__:
        model = _with_static(load_model(), load_bundle(Regressor, file), file)
    else:
        model = load_bundle(EmotionModel, file)
    for part in (model.emotion, model.gems):
        if part.about.get("versions") != {"cues": Cues.version}:
            raise DataError(
                f"{file} was trained on {part.about.get('versions')}, and `affetto analyze` "
                f"serves version {Cues.version} of cues alone: train it again on cues"
            )
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256")
    digest.update(f"{model.fingerprint} {Cues.version} {_ANALYZER_VERSION}".encode())
    return replace(model, fingerprint=digest.hexdigest()[:16])


def _with_static(shipped: EmotionModel, own: Regressor, file: Path) -> EmotionModel:
    model = shipped
    if scales := emotion_scales(own.targets):
        model = replace(model, emotion=_on_unit_scale(own.select(scales)))
    if set(GEMS) <= set(own.targets):
        model = replace(model, gems=own.select(list(GEMS)))
    if model is shipped:
        raise DataError(
            f"{file} predicts {', '.join(own.targets)}; `affetto analyze` needs valence and "
            "arousal, or the nine GEMS emotions"
        )
    return model


def _on_unit_scale(own: Regressor) -> Regressor:
    assert own.bounds is not None and own.intervals is not None
    middle, gain = own.bounds.mean(axis=0), 2 / (own.bounds[1] - own.bounds[0])
    base, slope, least = own.intervals.error_line
    error_line = np.stack([(base + slope * middle) * gain, slope, least * gain])
    return replace(
        own,
        targets=SCALES,
        coefficients=own.coefficients * gain,
        intercept=to_unit_scale(own.intercept, own.bounds),
        bounds=to_unit_scale(own.bounds, own.bounds),
        intervals=replace(own.intervals, error_line=error_line),
    )
