"""Questions on a form: what each accepts, and the ones that the papers asked."""

import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from affetto.errors import AffettoError
from affetto.options import Options

MAX_TEXT = 1000
MAX_POINTS = 21

Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$", max_length=40)]
Dimension = Literal["valence", "arousal"]


class Refusal(AffettoError):
    """A request that is not granted, with its HTTP status and words for the participant."""

    def __init__(self, message: str, status: int = 422) -> None:
        super().__init__(message)
        self.status = status


class Question(Options):
    """`options` are the choices or, on a scale, the words for its two ends or for every point."""

    name: Name
    text: str
    kind: Literal["scale", "choice", "several", "number", "line", "text"] = "scale"
    options: list[str] = Field(default_factory=list, max_length=100)
    range: tuple[int, int] = (1, 5)
    required: bool = True
    most: int | None = Field(default=None, ge=1)
    manikin: Dimension | None = None

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        points = self.range[1] - self.range[0] + 1
        if points < 2 or (self.kind == "scale" and points > MAX_POINTS):
            raise ValueError(f"range is [low, high], with 2 to {MAX_POINTS} points on a scale")
        if self.kind in ("choice", "several") and not self.options:
            raise ValueError(f"a question of kind {self.kind} needs options")
        if self.kind == "scale" and len(self.options) not in (0, 2, points):
            raise ValueError(f"a scale's options name its 2 ends or all its {points} points")
        return self

    def read(self, value: Any) -> Any:
        """The answer as it is stored; None if an optional question is left open."""
        if self.kind in ("line", "text") and isinstance(value, str):
            value = _plain(value)
        if value in (None, "", []):
            if self.required:
                raise Refusal(f"Please answer: {self.text}")
            return None
        if not self._accepts(value):
            raise Refusal(f"{self.text} {self._allowed()}")
        return value

    def _accepts(self, value: Any) -> bool:
        if self.kind == "choice":
            return value in self.options
        if self.kind == "several":
            known = isinstance(value, list) and all(one in self.options for one in value)
            return known and len(set(value)) == len(value) <= (self.most or len(value))
        if self.kind in ("line", "text"):
            return isinstance(value, str) and len(value) <= MAX_TEXT
        return type(value) is int and self.range[0] <= value <= self.range[1]

    def _allowed(self) -> str:
        if self.kind in ("choice", "several"):
            most = 1 if self.kind == "choice" else self.most or len(self.options)
            return f"Choose at most {most} of the options."
        if self.kind in ("line", "text"):
            return f"Write at most {MAX_TEXT} characters."
        return f"Give a whole number from {self.range[0]} to {self.range[1]}."


def _plain(text: str) -> str:
    """One line, without control characters or halves of a UTF-16 pair."""
    kept = (" " if unicodedata.category(char) in ("Cc", "Cs") else char for char in text)
    return " ".join("".join(kept).split())


def scale(name: str, text: str, *words: str, points: int = 5, **more: Any) -> Question:
    return Question(name=name, text=text, options=list(words), range=(1, points), **more)


def _optional(name: str, text: str, kind: Any, *options: str, **more: Any) -> Question:
    return Question(name=name, text=text, kind=kind, options=list(options), required=False, **more)


# Thesis, Table 2.1.
GEMS = {
    "amazement": "Wonder, happiness",
    "solemnity": "Transcendence, inspiration, thrills",
    "tenderness": "Sensuality, affect, love",
    "nostalgia": "Dreamy, melancholic, sentimental",
    "calmness": "Relaxation, serenity, meditativeness",
    "power": "Strong, heroic, triumphant, energetic",
    "joyful_activation": "Dancing, bouncy, animated, amused",
    "tension": "Nervous, impatient, irritated",
    "sadness": "Depressed, sorrowful",
}
DIMENSIONS = {
    "valence": (
        "Valence is how negative or positive the music sounds: sad, fearful or angry at one end, "
        "happy or content at the other, and neutral in the middle."
    ),
    "arousal": (
        "Arousal is how much energy the music expresses: calm or sleepy at one end, excited or "
        "agitated at the other."
    ),
}
ENDS = {"valence": ("negative", "positive"), "arousal": ("calm", "excited")}
NONSENSE_WORDS = ("smon", "twus", "bimp", "yulf")

# Thesis 3.4.1.
CUES = [
    scale(name, name.replace("_", " ").capitalize(), *ends, points=10)
    for name, ends in {
        "tempo": ("slow", "fast"),
        "articulation": ("staccato", "legato"),
        "mode": ("minor", "major"),
        "intensity": ("pp", "ff"),
        "tonalness": ("atonal", "tonal"),
        "pitch": ("bass", "treble"),
        "melody": ("unmelodious", "melodious"),
        "rhythmic_clarity": ("vague", "firm"),
        "rhythmic_complexity": ("simple", "complex"),
        "harmonic_complexity": ("simple", "complex"),
    }.items()
]

# The Ten-Item Personality Inventory (Gosling, Rentfrow and Swann, 2003). An item whose name ends
# in _reversed counts against its trait.
PERSONALITY = [
    scale(name, text, "disagree strongly", "agree strongly", points=7, required=False)
    for name, text in {
        "extraversion": "Extraverted, enthusiastic",
        "agreeableness_reversed": "Critical, quarrelsome",
        "conscientiousness": "Dependable, self-disciplined",
        "stability_reversed": "Anxious, easily upset",
        "openness": "Open to new experiences, complex",
        "extraversion_reversed": "Reserved, quiet",
        "agreeableness": "Sympathetic, warm",
        "conscientiousness_reversed": "Disorganized, careless",
        "stability": "Calm, emotionally stable",
        "openness_reversed": "Conventional, uncreative",
    }.items()
]

MOOD_WORDS = [
    scale(
        f"mood_{mood}",
        mood.capitalize(),
        *("not at all", "very little", "somewhat", "to a great extent"),
        points=4,
    )
    for mood in ("energetic", "helpless", "nervous", "passive", "pleased", "relaxed")
]

GAME = [
    Question(name="emotions", text="What do you feel?", kind="several", options=[*GEMS], most=3),
    _optional("opinion", "Do you like it?", "choice", "like", "dislike"),
    _optional("familiar", "Have you heard it before?", "several", "I know this song"),
    _optional("label", "Suggest another emotion, or explain your choice", "line"),
]
CLOSING = [
    scale("difficulty", "How hard was it to use the nine emotions?", "very easy", "very hard"),
    scale("music_liking", "How did you like the music?", "not at all", "very much"),
    _optional("unclear", "Which emotions were hard to understand?", "several", *GEMS),
    _optional("feedback", "Anything else?", "text"),
]
ABOUT_TRACK = [
    scale("familiarity", "How well do you know this music?", "never heard it", "very well"),
    scale("liking", "How much do you like it?", "not at all", "very much"),
    _optional("label", "Its emotion, in your own words", "line"),
]


def intake(genres: list[str]) -> list[Question]:
    """Thesis 2.4.2, with the country that 1000 Songs asked for. Only the mood must be given."""
    liked = ("preferred_genres", "Which of these do you like?", "several", *genres)
    return [
        _optional("age", "Age", "number", range=(5, 120)),
        _optional("gender", "Gender", "choice", "female", "male", "other"),
        _optional("country", "Country", "line"),
        _optional("mother_tongue", "First language", "line"),
        _optional("english", "Level of English", "choice", "beginner", "intermediate", "advanced"),
        *([_optional(*liked)] if genres else []),
        _optional("other_genres", "Other genres that you like", "line"),
        scale("mood", "How is your mood now?", "very bad", "very good"),
    ]


def whole_clip(dimension: str, *, extremes: bool) -> list[Question]:
    """The nine-point rating that follows a trace, and its `extremes` (thesis Table 4.2)."""
    texts = {dimension: f"The {dimension} of the whole clip"}
    if extremes:
        texts |= {f"{end}_{dimension}": f"Its {end} {dimension}" for end in ("lowest", "highest")}
    return [
        *(
            scale(name, text, *ENDS[dimension], points=9, manikin=dimension)
            for name, text in texts.items()
        ),
        scale(f"confidence_{dimension}", "How sure are you?", "not at all", "very sure"),
    ]
