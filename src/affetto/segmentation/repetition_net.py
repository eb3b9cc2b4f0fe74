"""The default detector: a small network over beats, which hears change and repetition."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from affetto.errors import DataError
from affetto.evaluation.splits import assign_folds
from affetto.features.cues.scales import LONG_FPS, SHORT_FPS
from affetto.features.timeline import Timeline
from affetto.segmentation import network
from affetto.segmentation.augmentation import medley
from affetto.segmentation.beats import beat_period, onset_strength, track_beats
from affetto.segmentation.detector import Candidates, Detector, Example, Weights
from affetto.segmentation.frames import FRAMES
from affetto.segmentation.peaks import distance_to, pick
from affetto.segmentation.similarity import Beats, describe_beats

PASSAGE_S = 360
"""Longer recordings are heard in passages, which keeps time and memory linear."""
_OVERLAP_S = 30
_MIN_BEATS = 8


@dataclass(frozen=True)
class Passage:
    """`own` marks the beats that it answers for; the others are context."""

    times_s: np.ndarray
    own: np.ndarray
    beats: Beats
    song: network.Song


def _beat_grids(timeline: Timeline) -> Iterator[tuple[np.ndarray, ...]]:
    """Per passage: the beats' times, which of them are its own, and what `Beats.between` takes."""
    count = math.ceil(timeline.duration_s / PASSAGE_S)
    length_s = math.ceil(timeline.duration_s / count)
    for own_s in range(0, count * length_s, length_s):
        start_s, end_s = max(0, own_s - _OVERLAP_S), own_s + length_s + _OVERLAP_S
        levels = timeline.values["levels"][start_s * SHORT_FPS : end_s * SHORT_FPS]
        pitch = timeline.values["pitch"][start_s * LONG_FPS : end_s * LONG_FPS]
        onsets = onset_strength(levels)
        edges = track_beats(onsets, beat_period(onsets, rate=SHORT_FPS))
        if len(edges) > _MIN_BEATS:
            times_s = start_s + (edges[:-1] + 0.5) / SHORT_FPS
            yield times_s, (times_s >= own_s) & (times_s < own_s + length_s), edges, levels, pitch


def passages(timeline: Timeline) -> Iterator[Passage]:
    """The beats of a `SegmentFrames` timeline, described for the network."""
    grids = ((times_s, own, Beats.between(*rest)) for times_s, own, *rest in _beat_grids(timeline))
    return (Passage(times_s, own, beats, describe_beats(beats)) for times_s, own, beats in grids)


def beats_in(timeline: Timeline) -> np.ndarray:
    """The times of the beats at which this detector can place a boundary."""
    return np.concatenate([[], *(times_s[own] for times_s, own, *_ in _beat_grids(timeline))])


def _in_beats(boundaries_s: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    inside = boundaries_s[(boundaries_s >= times_s[0]) & (boundaries_s <= times_s[-1])]
    return np.interp(inside, times_s, np.arange(len(times_s)))


class RepetitionNet(Detector):
    """An average of networks. Each leaves out some artists, on whom the threshold is set."""

    features: str = FRAMES
    members: PositiveInt = 2
    channels: PositiveInt = 32
    dilations: tuple[NonNegativeInt, ...] = (1, 2, 4, 0, 8, 16, 32, 0, 1)
    """One block each, in beats. 0 is a block that looks at repetitions."""
    epochs: PositiveInt = 12
    learning_rate: PositiveFloat = 0.004
    weight_decay: float = Field(0.3, ge=0)
    dropout: float = Field(0.2, ge=0, lt=1)
    medleys: float = Field(1.5, ge=0)
    """Made-up training songs for each real one."""
    spread: PositiveFloat = 0.6
    """How far around a boundary the target reaches, in beats."""
    peak_radius: PositiveInt = 8
    """A boundary is the highest point within this many beats."""

    def prepare(self, timeline: Timeline) -> list[Passage]:
        return list(passages(timeline))

    def find(self, timeline: Timeline, weights: Weights) -> Candidates:
        # One passage at a time: those of a long recording take much memory together.
        return self.detect(passages(timeline), weights)

    def learn(self, examples: Sequence[Example], *, seed: int) -> tuple[Weights, list[Candidates]]:
        folds = assign_folds([it.group for it in examples], max(6, self.members), seed=seed)
        members = []
        proposals = [Candidates.none()] * len(examples)
        for member, random in enumerate(np.random.default_rng(seed).spawn(self.members)):
            songs = [
                (passage, _in_beats(example.boundaries_s, passage.times_s))
                for example, fold in zip(examples, folds, strict=True)
                for passage in example.prepared
                if fold != member
            ]
            members.append(self._train(songs, random))
            for row in np.flatnonzero(folds == member).tolist():
                proposals[row] = self._propose(examples[row].prepared, members[-1:])
        return {name: np.stack([own[name] for own in members]) for name in members[0]}, proposals

    def propose(self, prepared: Iterable[Passage], weights: Weights) -> Candidates:
        layers = {name: stack for name, stack in weights.items() if name != "threshold"}
        members = [{name: stack[i] for name, stack in layers.items()} for i in range(self.members)]
        return self._propose(prepared, members)

    def _targets(self, count: int, boundaries: np.ndarray) -> np.ndarray:
        distance = distance_to(boundaries, np.arange(count))
        return np.exp(-0.5 * (distance / self.spread) ** 2).astype(np.float32)

    def _train(
        self, real: list[tuple[Passage, np.ndarray]], random: np.random.Generator
    ) -> Weights:
        if not real:
            raise DataError("the tracks are too short to learn boundaries from: under 8 beats each")
        marked = [(passage.beats, boundaries) for passage, boundaries in real]
        made_up = (medley(marked, random) for _ in range(round(self.medleys * len(real))))
        songs = [(it.song, self._targets(it.beats.count, marks)) for it, marks in real]
        songs += [(describe_beats(it), self._targets(it.count, marks)) for it, marks in made_up]
        return network.train(
            songs,
            self.dilations,
            channels=self.channels,
            steps=self.epochs * len(songs),
            learning_rate=self.learning_rate,
            weight_decay=self.weight_decay,
            dropout=self.dropout,
            random=random,
        )

    def _propose(self, prepared: Iterable[Passage], members: list[Weights]) -> Candidates:
        times, chances = [], []
        for it in prepared:
            each = [network.predict(own, self.dilations, it.song) for own in members]
            times.append(it.times_s[it.own])
            chances.append(np.mean(each, 0)[it.own])
        if not times:
            return Candidates.none()
        curve = np.concatenate(chances)
        times_s = np.concatenate(times)
        return pick(times_s, curve, curve, radius=self.peak_radius)
