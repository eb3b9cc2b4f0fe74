"""What the browser is told about a page. It never learns a track's name or a right answer."""

from typing import Any

from affetto.survey import answers, assignment, flow, game, people
from affetto.survey.questions import DIMENSIONS, ENDS, GEMS
from affetto.survey.store import Db, Row
from affetto.survey.survey import Survey

_TITLES = {
    "intake": "About you",
    "personality": "I see myself as...",
    "test": "A short test",
    "description": "In your own words",
    "instructions": "What to do",
    "mood": "A made-up word",
    "listen": "Listen first",
    "trace": "Follow the {dimension}",
    "rating": "Rate the whole clip",
    "about": "About this clip",
    "game": "Listen",
    "closing": "Your results",
    "segments": "Mark where the emotion changes",
    "scales": "Rate this clip",
    "pause": "Your answers are saved",
}
_INSTRUCTIONS = {
    "game": [
        "Listen to each song, and choose up to three emotions that it makes you feel. We ask "
        "about your own feelings, so there are no right answers.",
        "If a song leaves you cold, skip it. You can change the genre at any time.",
        "After {batch} songs you will see your results.",
    ],
    "continuous": [
        "While a clip plays, keep the slider at the {dimension} that the music expresses at that "
        "moment, whatever it makes you feel. Then rate the clip as a whole.",
        "Press Start and move the pointer into the box. The music plays only while the pointer, "
        "or your finger, is inside.",
        "With a keyboard, the arrows move the slider, P pauses and plays, and R begins again.",
    ],
    "segments": [
        "Place a boundary wherever the emotion that the music expresses changes.",
        "Rate the valence and arousal of each segment. If its emotion is not stable, as in a long "
        "fade-out, mark it as a transition instead.",
        *DIMENSIONS.values(),
    ],
    "scales": ["Listen to each clip, and rate it on every scale."],
}
_ENDINGS = {
    "pending": "Your test is waiting to be read. Come back to this page later.",
    "failed": "Your answers to the test were not the ones that this study needs.",
    "rejected": "This study has no further tasks for you.",
    "active": "Your answers are saved, and there is nothing more to rate now.",
}


def view(db: Db, survey: Survey, participant: int) -> dict[str, Any]:
    """The participant's current page."""
    step = flow.current(db, survey, participant)
    person = people.by_id(db, participant)
    page = _ending(db, survey, person) if step is None else _page(db, survey, person, step)
    if page["name"] == "game":
        page |= _game(db, survey, person)
    elif survey.study.task.kind == "game" and page["name"] in ("closing", "pause", "end"):
        page["results"] = game.results(db, survey, person)
    return page | {"rater": person["rater"]}


def _ending(db: Db, survey: Survey, person: Row) -> dict[str, Any]:
    return {
        "name": "end",
        "status": person["status"],
        "title": "Thank you",
        "text": [_ENDINGS[person["status"]]],
        "completion": people.completion(survey.study, people.visit(db, person)),
    }


def _page(db: Db, survey: Survey, person: Row, step: Row) -> dict[str, Any]:
    page = {
        "key": step["key"],
        "name": step["name"],
        "title": _TITLES[step["name"]].format(dimension=step["dimension"]),
        "text": _text(survey, step),
        "questions": [question.model_dump() for question in answers.asked(survey, step)],
        "progress": _progress(db, survey, person, step),
    }
    if step["dimension"]:
        page |= {"dimension": step["dimension"], "ends": ENDS[step["dimension"]]}
    if step["track"]:
        clip = survey.clips[step["track"]]
        page |= {"audio": f"audio/{step['key']}", "duration_s": clip.duration_s}
        page |= {"listen_s": answers.listening_needed_s(survey, step), "peaks": clip.peaks}
    return page


def _text(survey: Survey, step: Row) -> list[str]:
    task, dimension = survey.study.task, step["dimension"]
    meaning = [DIMENSIONS[dimension]] if dimension else []
    if step["name"] == "instructions":
        own = [part for part in survey.study.instructions.split("\n\n") if part.strip()]
        usual = [t.format(batch=task.batch, dimension=dimension) for t in _INSTRUCTIONS[task.kind]]
        return [*own, *meaning, *usual]
    return {
        "test": [*DIMENSIONS.values()],
        "personality": ["These questions are optional."],
        "mood": [f"How much does the word “{answers.nonsense_word(step)}” express each mood?"],
        "listen": ["Get to know the clip. This round is not recorded."],
        "trace": meaning,
        "pause": ["You can stop here, or go on now or later."],
    }.get(step["name"], [])


def _progress(db: Db, survey: Survey, person: Row, step: Row) -> dict[str, Any] | None:
    """Pages done of those in the batch, and the place of the clip."""
    if survey.study.task.kind == "game" or step["name"] == "test" or not step["track"]:
        return None
    rows = db.execute(
        "SELECT track, answered FROM steps WHERE participant = ? AND batch = ? "
        "AND track IS NOT NULL AND name != 'test' ORDER BY id",
        (person["id"], step["batch"]),
    ).fetchall()
    tracks = list(dict.fromkeys(row["track"] for row in rows))
    return {
        "done": sum(row["answered"] is not None for row in rows),
        "of": len(rows),
        "text": f"Clip {tracks.index(step['track']) + 1} of {len(tracks)}",
    }


def _game(db: Db, survey: Survey, person: Row) -> dict[str, Any]:
    genres = assignment.open_genres(db, person) | {person["genre"]}
    return {
        "buttons": [[name, GEMS[name]] for name in person["button_order"].split("|")],
        "genre": person["genre"],
        "genres": [genre for genre in survey.genres if genre in genres],
        "countdown": survey.study.task.batch - assignment.done_in_batch(db, person),
        "score": game.score(db, survey, person),
    }
