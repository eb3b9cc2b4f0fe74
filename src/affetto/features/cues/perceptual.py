"""Automatic estimates of the cues that musicians rated in the thesis (Table 3.3), and the key."""

from affetto.features.cues import Cues, harmony, key
from affetto.features.timeline import Timeline

PERCEPTUAL = {
    "tempo_bpm": "rhythm_meter.tempo_bpm",
    "articulation": "articulation_envelope.legato",
    "rhythmic_complexity": "rhythm_meter.complexity",
    "majorness": "harmony_mode.major_key_lead",
    "intensity": "level.intensity",
    "tonalness": "harmony_consonance.key_fit_phrase",
    "pitch_height": "melody_pitch.height",
    "melodiousness": "melody_line.melodiousness",
    "rhythmic_clarity": "rhythm_meter.clarity",
}
"""The feature of `cues` that estimates each cue. All rise towards the thesis's upper pole."""


def perceptual_cues(timeline: Timeline) -> dict[str, float | str]:
    """The nine cues of a whole recording, with its `key` and `mode`."""
    means = timeline.means(timeline.whole)
    features = Cues().describe_means(means)
    mode, tonic = divmod(int(harmony.key_fits(means).argmax()), 12)
    cues: dict[str, float | str] = {cue: features[name].item() for cue, name in PERCEPTUAL.items()}
    return cues | {"key": key.TONICS[tonic], "mode": key.MODES[mode]}
