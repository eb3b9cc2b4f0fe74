"""Which cues moved a prediction, in words."""

from collections.abc import Mapping

import numpy as np

from affetto.features.cues.perceptual import PERCEPTUAL
from affetto.models.regressor import Regressor

# A feature, with the words for its low end and for its high end.
_WORDS = {
    PERCEPTUAL["majorness"]: ("a minor mode", "a major mode"),
    PERCEPTUAL["tonalness"]: ("an unclear key", "a clear key"),
    PERCEPTUAL["articulation"]: ("detached notes", "smooth, held notes"),
    PERCEPTUAL["pitch_height"]: ("a low register", "a high register"),
    PERCEPTUAL["melodiousness"]: ("little melody", "a clear melody"),
    PERCEPTUAL["rhythmic_clarity"]: ("a vague pulse", "a firm pulse"),
    "rhythm_density.all_middling_per_s": ("few notes a second", "many notes a second"),
    "timbre_texture.roughness": ("a pure sound", "a rough sound"),
    "timbre_shape.brightness": ("a dark timbre", "a bright timbre"),
    "harmony_progression.change_chord": ("slowly changing harmony", "quickly changing harmony"),
}
_MOST_DRIVERS = 3
# A cue is named only if it is this far from typical, in standard deviations, and has this effect.
_LEAST_DEVIATION, _LEAST_EFFECT = 0.4, 0.02


def drivers(model: Regressor, features: Mapping[str, np.ndarray]) -> dict[str, list[str]]:
    """For each target, phrases such as "lowered by a minor mode", the strongest first.

    A cue's effect is how the prediction would change if that cue were typical of the training
    tracks, with the other features following it as they do there.
    """
    names = model.scaler.names
    cues = [cue for cue in _WORDS if f"cues/{cue}" in names]
    if model.layers or len(model.support) <= len(model.targets):
        cues = []  # Such a model keeps no training tracks to compare with.
    if not cues:
        return {target: [] for target in model.targets}
    columns = [names.index(f"cues/{cue}") for cue in cues]
    row = model.scaled(features).mean(axis=0)
    together = model.support[:, columns].T @ model.support
    follows = together / (together[range(len(cues)), columns][:, None] + 1e-9)
    predictions = model.predict_scaled(np.vstack([row, row - row[columns, None] * follows]))
    effects = (predictions[0] - predictions[1:]) * (np.abs(row[columns, None]) >= _LEAST_DEVIATION)
    words = [_WORDS[cue][int(value > 0)] for cue, value in zip(cues, row[columns], strict=True)]
    return {
        target: [
            f"{'raised' if effect[cue] > 0 else 'lowered'} by {words[cue]}"
            for cue in np.argsort(-np.abs(effect))[:_MOST_DRIVERS]
            if abs(effect[cue]) >= _LEAST_EFFECT
        ]
        for target, effect in zip(model.targets, effects.T, strict=True)
    }
