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
    features = Cues().describe_clip(timeline)
    mode, tonic = divmod(int(harmony.key_fits(timeline.means(timeline.whole)).argmax()), 12)
    cues: dict[str, float | str] = {cue: features[name] for cue, name in PERCEPTUAL.items()}
    return cues | {"key": key.TONICS[tonic], "mode": key.MODES[mode]}
