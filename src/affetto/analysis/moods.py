"""The moods that can be asked for: emotion words, and points on the valence-arousal plane."""

import difflib
import re
from dataclasses import dataclass

from affetto.errors import SettingsError


@dataclass(frozen=True)
class Mood:
    """A place on the plane. `gems` names the GEMS emotion that was asked for, if any."""

    valence: float
    arousal: float
    gems: str | None = None


# The places are conventions, in the order of Russell's circumplex. Music seldom reaches the rim.
_ON_THE_PLANE = {
    "neutral": Mood(0, 0),
    "pleasant positive cheerful": Mood(0.6, 0.1),
    "happy": Mood(0.5, 0.5),
    "excited exciting upbeat": Mood(0.35, 0.7),
    "energetic intense": Mood(0, 0.7),
    "angry aggressive": Mood(-0.5, 0.7),
    "tense anxious afraid scary": Mood(-0.5, 0.5),
    "unpleasant negative dark": Mood(-0.6, 0),
    "sad gloomy": Mood(-0.5, -0.5),
    "sleepy tired": Mood(0, -0.7),
    "calm relaxed relaxing peaceful": Mood(0.5, -0.5),
    "content": Mood(0.6, -0.25),
}
# Each GEMS emotion, with the words that explained it to Emotify's players (thesis, Table 2.1).
_GEMS = {
    "amazement amazed wonder": (0.4, 0.4),
    "solemnity solemn transcendence inspiration": (-0.1, -0.1),
    "tenderness tender affection love sensuality": (0.3, -0.5),
    "nostalgia nostalgic dreamy melancholic sentimental": (0, -0.45),
    "calmness relaxation serenity serene meditative": (0.25, -0.6),
    "power powerful strong heroic triumphant": (0, 0.6),
    "joyful_activation joy joyful dancing bouncy animated amused": (0.6, 0.6),
    "tension nervous impatient irritated": (-0.5, 0.5),
    "sadness depressed sorrowful": (-0.45, -0.5),
}
WORDS = {word: mood for words, mood in _ON_THE_PLANE.items() for word in words.split()} | {
    word: Mood(*place, gems=words.split()[0])
    for words, place in _GEMS.items()
    for word in words.split()
}

_NUMBER = r"([-+]?(?:\d+\.?\d*|\.\d+))"
_POINT = re.compile(rf"\(?\s*{_NUMBER}\s*[,;\s]\s*{_NUMBER}\s*\)?")


def parse_mood(text: str) -> Mood:
    """Read an emotion word, or a point written as `valence,arousal`."""
    plain = text.strip().casefold().replace("\N{MINUS SIGN}", "-")
    if point := _POINT.fullmatch(plain):
        valence, arousal = map(float, point.groups())
        if max(abs(valence), abs(arousal)) > 1:
            raise SettingsError(f"{text!r} is off the plane: valence and arousal run from -1 to 1")
        return Mood(valence, arousal)
    word = re.sub(r"[-\s]+", "_", plain)
    if word in WORDS:
        return WORDS[word]
    known = difflib.get_close_matches(word, WORDS) or [
        words.split()[0] for words in (*_ON_THE_PLANE, *_GEMS)
    ]
    raise SettingsError(
        f"{text!r} is neither a known emotion word nor a point such as 0.5,-0.3. "
        f"Try {', '.join(known)}"
    )
