"""What a page asks, and whether an answer to it is whole."""

import itertools
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from affetto.options import Options
from affetto.survey import questions
from affetto.survey.questions import Question, Refusal
from affetto.survey.store import Row
from affetto.survey.study import Continuous, Scales, TestQuestion
from affetto.survey.survey import Survey

MAX_SAMPLES = 20_000
MAX_SEGMENTS = 300
MAX_GAP_S = 3.0
MIN_SEGMENT_S = 0.5
# Browsers and FFmpeg differ a little on where an MP3 ends.
_SLACK_S = 1.0

_Point = Annotated[int, Field(ge=1, le=10)]


class Segment(Options):
    """It starts where the one before it ends. A transition is not rated (thesis 5.4.1)."""

    end_s: float
    transition: bool = False
    valence: _Point | None = None
    arousal: _Point | None = None


class Answer(Options):
    """`samples` are (the audio's time in seconds, a value from -1 to 1)."""

    values: dict[str, Any] = Field(default_factory=dict, max_length=100)
    samples: list[tuple[float, float]] = Field(default_factory=list, max_length=MAX_SAMPLES)
    steady: bool = False
    segments: list[Segment] = Field(default_factory=list, max_length=MAX_SEGMENTS)
    skip: bool = False
    genre: str | None = None
    listened_s: float = Field(default=0, ge=0, le=1e5)
    local_time: str | None = Field(default=None, pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")


def asked(survey: Survey, step: Row) -> list[Question]:
    study = survey.study
    match step["name"]:
        case "intake":
            return [*questions.intake(survey.genres), *study.questions]
        case "test":
            return [
                Question(
                    name=f"q{number}",
                    text=question.text,
                    kind="choice" if isinstance(question.answer, str) else "several",
                    options=question.options,
                )
                for number, question in enumerate(_test(survey, step))
            ]
        case "description" if study.qualification:
            return [Question(name="description", text=study.qualification.description, kind="text")]
        case "rating" if isinstance(study.task, Continuous):
            return questions.whole_clip(step["dimension"], extremes=study.task.extremes)
        case "scales" if isinstance(study.task, Scales):
            return study.task.scales
    fixed = {
        "personality": questions.PERSONALITY,
        "mood": questions.MOOD_WORDS,
        "about": questions.ABOUT_TRACK,
        "game": questions.GAME,
        "closing": questions.CLOSING,
    }
    return fixed.get(step["name"], [])


def nonsense_word(step: Row) -> str:
    words = questions.NONSENSE_WORDS
    return words[(step["participant"] + step["batch"]) % len(words)]


def listening_needed_s(survey: Survey, step: Row) -> float:
    if not step["track"] or step["name"] not in ("test", "game", "scales", "segments", "listen"):
        return 0
    whole_s = max(0, survey.clips[step["track"]].duration_s - _SLACK_S)
    return whole_s if step["name"] == "listen" else min(whole_s, survey.study.listen_s)


def read(survey: Survey, step: Row, answer: Answer) -> dict[str, Any] | None:
    """What is stored for an answer; None for a skipped track."""
    if answer.skip or answer.genre:
        if step["name"] != "game" or not answer.skip or answer.genre not in [None, *survey.genres]:
            raise Refusal("Only a song in the game can be skipped, for one of its genres.")
        return None
    if answer.listened_s < (needed_s := listening_needed_s(survey, step)):
        raise Refusal(f"Please listen for at least {np.ceil(needed_s):.0f} seconds first.")
    form = asked(survey, step)
    if answer.values.keys() - {question.name for question in form}:
        raise Refusal("The questions have changed. Please answer them again.", 409)
    values = {question.name: question.read(answer.values.get(question.name)) for question in form}
    match step["name"]:
        case "trace":
            return _trace(answer, survey.clips[step["track"]].duration_s)
        case "segments":
            return _segments(answer.segments, survey.clips[step["track"]].duration_s)
        case "mood":
            return values | {"nonsense_word": nonsense_word(step)}
        case "test":
            pairs = zip(values.values(), _test(survey, step), strict=True)
            return values | {"marks": [_as_set(got) == _as_set(q.answer) for got, q in pairs]}
    return values


def _test(survey: Survey, step: Row) -> list[TestQuestion]:
    test = survey.study.qualification
    return test.page(step["track"]) if test else []


def _as_set(choice: str | list[str]) -> set[str]:
    return {choice} if isinstance(choice, str) else set(choice)


def _trace(answer: Answer, duration_s: float) -> dict[str, Any]:
    """A summary for the owner's page: the value at each whole second."""
    time_s, values = np.reshape(answer.samples, (-1, 2)).T
    again = "Please rate this clip again."
    if len(time_s) < 2 or time_s[0] > _SLACK_S or time_s[-1] < duration_s - _SLACK_S:
        raise Refusal(f"Your rating was not recorded from start to end. {again}")
    inside = time_s[0] >= 0 and time_s[-1] <= duration_s + _SLACK_S and np.abs(values).max() <= 1
    steps_s = np.diff(time_s)
    if not inside or steps_s.min() <= 0:
        raise Refusal(f"Your rating was not recorded properly. {again}")
    if steps_s.max() > MAX_GAP_S:
        raise Refusal(f"Nothing was recorded for {steps_s.max():.0f} seconds. {again}")
    if np.ptp(values) == 0 and not answer.steady:
        raise Refusal(f"The slider never moved. {again}")
    return {"per_second": np.interp(np.arange(duration_s), time_s, values).round(3).tolist()}


def _segments(segments: list[Segment], duration_s: float) -> dict[str, Any]:
    if not segments or abs(segments[-1].end_s - duration_s) > _SLACK_S:
        raise Refusal("The segments must cover the whole piece.")
    edges = [0, *(round(segment.end_s, 3) for segment in segments[:-1]), duration_s]
    rows: list[dict[str, Any]] = []
    for segment, (start_s, end_s) in zip(segments, itertools.pairwise(edges), strict=True):
        number = len(rows) + 1
        if round(end_s - start_s, 2) < MIN_SEGMENT_S:
            raise Refusal(f"Segment {number} is shorter than {MIN_SEGMENT_S} seconds.")
        rated = {} if segment.transition else segment.model_dump(include={"valence", "arousal"})
        if None in rated.values():
            raise Refusal(f"Rate segment {number}, or mark it as a transition.")
        label = "transition" if segment.transition else "stable"
        rows.append({"start_s": start_s, "end_s": end_s, "label": label, **rated})
    return {"segments": rows}
