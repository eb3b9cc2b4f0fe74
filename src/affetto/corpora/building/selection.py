"""Choosing songs as 1000 Songs (section 3.1) and the thesis (sections 2.4.1 and 4.3) did."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Self

import pandas as pd
from pydantic import Field, model_validator

from affetto.corpora.building.songs import Song
from affetto.corpora.tracks import NO_NAME, fold_name
from affetto.errors import SettingsError
from affetto.options import Options


class Rules(Options):
    """What the corpus is to hold. The fields are the options of `affetto corpus`; times in s."""

    size: int | None = Field(None, ge=1)
    excerpt: float = Field(45.0, ge=0)
    min_length: float = Field(0.0, ge=0)
    max_length: float = Field(600.0, gt=0)
    genres: tuple[str, ...] = ()
    balance_genres: bool = False
    per_artist: int | None = Field(None, ge=1)
    seed: int = 0

    @property
    def shortest_s(self) -> float:
        return max(self.min_length, self.excerpt)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.shortest_s > self.max_length:
            raise ValueError("--max-length is less than --min-length or --excerpt")
        if 0 < self.excerpt < 1:
            raise ValueError("--excerpt must be at least 1, or 0 for whole songs")
        if self.balance_genres and self.size is None:
            raise ValueError("--balance-genres needs --size, the number of tracks to share out")
        return self


def draw(song: Song, purpose: str, *, seed: int) -> float:
    """A random number from 0 to 1 that no other song of the folder has a bearing on."""
    digest = hashlib.sha256(os.fsencode(f"{seed} {purpose} {song.name}")).digest()
    return int.from_bytes(digest[:6]) / 2**48


def rank(songs: Sequence[Song], variation: Mapping[str, float], *, seed: int) -> list[Song]:
    """Best first, by the sum of the ranks in merit and in variation. Ties fall at random."""
    values = pd.DataFrame([(song.merit, variation.get(song.name)) for song in songs], dtype=float)
    places = values.rank(ascending=False, na_option="bottom").sum(axis=1).tolist()
    draws = [draw(song, "rank", seed=seed) for song in songs]
    return [songs[at] for at in sorted(range(len(songs)), key=lambda at: (places[at], draws[at]))]


def genre_of(song: Song, rules: Rules) -> str:
    """The first of the song's genres that is wanted, or no text."""
    wanted = {fold_name(genre) for genre in rules.genres}
    return next((genre for genre in song.genres if not wanted or fold_name(genre) in wanted), "")


def check_genres(songs: Sequence[Song], rules: Rules) -> None:
    """Refuse a wanted genre that no song has, which is likely a misspelling."""
    known = Counter(fold_name(genre) for song in songs for genre in song.genres)
    if missing := [genre for genre in rules.genres if fold_name(genre) not in known]:
        commonest = ", ".join(genre for genre, _ in known.most_common(12)) or "none"
        raise SettingsError(f"no song has the genre {missing[0]!r}; the commonest are: {commonest}")


def choose(
    ranked: Sequence[Song], rules: Rules, recordings: Mapping[str, int]
) -> tuple[list[Song], dict[str, str]]:
    """The chosen songs, and why each that was passed over on the way was left out.

    Songs with the same number in `recordings` are copies. To balance genres, they take turns, so
    one that runs out leaves its places to the others.
    """
    passed_over: dict[str, str] = {}
    per_artist: Counter[str] = Counter()
    taken: dict[int, str] = {}

    def acceptable(queue: list[Song]) -> Iterator[Song]:
        for song in queue:
            artist, recording = fold_name(song.artist), recordings.get(song.name)
            if recording in taken:
                passed_over[song.name] = f"duplicate: the same recording as {taken[recording]}"
            elif artist not in NO_NAME and per_artist[artist] == rules.per_artist:
                passed_over[song.name] = f"artist's limit: {song.artist}"
            else:
                per_artist[artist] += 1
                if recording is not None:
                    taken[recording] = song.name
                yield song

    queues = defaultdict(list)
    for song in ranked:
        queues[fold_name(genre_of(song, rules)) if rules.balance_genres else ""].append(song)
    turns = _in_turn([acceptable(queue) for queue in queues.values()])
    return list(islice(turns, rules.size)), passed_over


def _in_turn(queues: list[Iterator[Song]]) -> Iterator[Song]:
    while queues:
        for queue in list(queues):
            if (song := next(queue, None)) is None:
                queues.remove(queue)
            else:
                yield song
