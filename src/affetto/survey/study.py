"""The study file. docs/study-file.md explains each setting."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from affetto.corpora.tables import ALIASES, TEXT_COLUMNS
from affetto.errors import SettingsError
from affetto.options import Options, parse
from affetto.survey import questions
from affetto.survey.questions import Dimension, Name, Question
from affetto.yaml_files import TextLoader, read_yaml

BOUNDARIES = "boundaries_s"

Trend = Literal["rises", "falls"]
Code = Annotated[str, Field(pattern=r"^[A-Za-z0-9]{1,64}$")]

# The export's own columns, and the names to which the corpus reader gives another meaning.
_RESERVED = {"track", "rater", "time_s", "time_of_day", "listened_s", "button_order", "status"}
_RESERVED |= {"liked", "disliked", "nonsense_word", "description", *ALIASES, *TEXT_COLUMNS}


class Game(Options):
    kind: Literal["game"]
    batch: int = Field(default=10, ge=1, le=100)
    whole_songs: Path | None = None


class Continuous(Options):
    kind: Literal["continuous"]
    batch: int = Field(default=3, ge=1, le=100)
    dimensions: list[Dimension] = Field(default=["valence", "arousal"], min_length=1)
    listen_first: bool = False
    extremes: bool = False
    mood_words: bool = True


class Segments(Options):
    kind: Literal["segments"]
    batch: int = Field(default=3, ge=1, le=100)


class Scales(Options):
    kind: Literal["scales"]
    batch: int = Field(default=10, ge=1, le=100)
    scales: list[Question] = Field(default=questions.CUES, min_length=1, max_length=50)


class TestQuestion(Options):
    text: str
    options: list[str] = Field(min_length=2)
    answer: str | list[str]
    audio: Path | None = None

    @model_validator(mode="after")
    def _among_options(self) -> Self:
        answers = [self.answer] if isinstance(self.answer, str) else self.answer
        if not answers or not set(answers) <= set(self.options):
            raise ValueError(f"the answer {self.answer!r} must be among the options")
        return self


class TestClip(Options):
    audio: Path
    valence: Trend | None = None
    arousal: Trend | None = None

    @model_validator(mode="after")
    def _some_trend(self) -> Self:
        if not (self.valence or self.arousal):
            raise ValueError("say whether its valence or arousal rises or falls")
        return self


class Qualification(Options):
    clips: list[TestClip] = Field(default_factory=list)
    questions: list[TestQuestion] = Field(default_factory=list)
    pass_share: float = Field(default=1, ge=0, le=1)
    description: str = "Describe the music that you heard, in two or three sentences."

    def page(self, clip: str | None) -> list[TestQuestion]:
        """What is asked about one clip, or about none."""
        trends = [
            TestQuestion(
                text=f"Does the {dimension} rise or fall?", options=["rises", "falls"], answer=trend
            )
            for known in self.clips
            for dimension, trend in (("valence", known.valence), ("arousal", known.arousal))
            if trend and clip_id(known.audio) == clip
        ]
        return trends + [q for q in self.questions if (q.audio and clip_id(q.audio)) == clip]

    @property
    def audio(self) -> list[Path]:
        paths = [clip.audio for clip in self.clips] + [q.audio for q in self.questions if q.audio]
        return list(dict.fromkeys(paths))


class Check(Options):
    """`expect` gives a scale's [low, high], a curve's trend, or the times of boundaries."""

    audio: Path
    expect: dict[str, Trend | list[float]] = Field(min_length=1)


class Crowd(Options):
    platform: Literal["mturk", "prolific"]
    batches: int = Field(default=1, ge=1)
    completion_code: Code | None = None
    screening_code: Code | None = None

    @model_validator(mode="after")
    def _codes(self) -> Self:
        if self.platform == "prolific" and not self.completion_code:
            raise ValueError("Prolific needs the study's completion_code")
        if self.platform == "mturk" and (self.completion_code or self.screening_code):
            raise ValueError("on MTurk each assignment gets a code of its own: give none")
        return self


class Limits(Options):
    participants: int = Field(default=10_000, ge=1)
    joins_per_hour: int = Field(default=600, ge=1)
    requests_per_minute: int = Field(default=600, ge=1)


class Study(Options):
    """Paths are relative to the study file."""

    title: str = Field(min_length=1)
    consent: str = Field(min_length=1)
    music: Path
    task: Game | Continuous | Segments | Scales = Field(discriminator="kind")
    name: Name | None = None
    instructions: str = ""
    caveat: str = ""
    raters: int = Field(default=10, ge=1)
    hold_minutes: float = Field(default=60, gt=0)
    listen_s: float = Field(default=10, ge=0)
    personality: bool = False
    questions: list[Question] = Field(default_factory=list, max_length=50)
    qualification: Qualification | None = None
    checks: list[Check] = Field(default_factory=list)
    check_every: int = Field(default=8, ge=2)
    crowd: Crowd | None = None
    limits: Limits = Limits()

    @property
    def scales(self) -> dict[str, tuple[int, int]]:
        """The rated columns of ratings.csv, with their ends."""
        if isinstance(self.task, Scales):
            return {scale.name: scale.range for scale in self.task.scales}
        if isinstance(self.task, Continuous):
            return dict.fromkeys(self.task.dimensions, (1, 9))
        return dict.fromkeys(questions.GEMS, (0, 1)) if isinstance(self.task, Game) else {}

    @model_validator(mode="after")
    def _distinct_columns(self) -> Self:
        own = self.task.scales if isinstance(self.task, Scales) else []
        if any(scale.kind not in ("scale", "number") for scale in own):
            raise ValueError("task.scales: each must be of kind scale or number")
        rated = [scale.name for scale in own] or getattr(self.task, "dimensions", [*self.scales])
        asked = [*questions.intake(["any"]), *questions.CLOSING, *questions.PERSONALITY]
        taken = _RESERVED | {question.name for question in asked}
        for name in [*rated, *(question.name for question in self.questions)]:
            if name in taken:
                raise ValueError(f"the name {name} is taken by another question or column")
            taken.add(name)
        return self

    @model_validator(mode="after")
    def _checkable(self) -> Self:
        known = [*self.scales] or [BOUNDARIES]
        for number, check in enumerate(self.checks):
            for name, expected in check.expect.items():
                place = f"checks.{number}.expect.{name}"
                if name not in known:
                    raise ValueError(f"{place}: this task can check only {', '.join(known)}")
                if isinstance(expected, str):
                    if not isinstance(self.task, Continuous):
                        raise ValueError(f"{place}: only a continuous rating rises or falls")
                elif name != BOUNDARIES:
                    low, high = self.scales[name]
                    if len(expected) != 2 or not low <= expected[0] <= expected[1] <= high:
                        raise ValueError(f"{place}: give [low, high] within {low} to {high}")
        return self


def clip_id(audio: Path) -> str:
    """The id of a check or test clip. No track has it, since a file name holds no slash."""
    return f"/{audio.as_posix()}"


def read_study(path: Path) -> Study:
    values = _without_empty(read_yaml(path, TextLoader))
    if isinstance(values.get("task"), str):
        values["task"] = {"kind": values["task"]}
    try:
        return parse(Study, values, key="")
    except SettingsError as error:
        raise SettingsError(f"{path}:\n{error}") from None


def _without_empty(values: Any) -> Any:
    """A setting without a value keeps its default."""
    if isinstance(values, dict):
        return {key: _without_empty(value) for key, value in values.items() if value is not None}
    return [*map(_without_empty, values)] if isinstance(values, list) else values
