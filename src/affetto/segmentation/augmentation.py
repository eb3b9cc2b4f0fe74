"""Made-up training songs: medleys of excerpts from real ones, often off the beat.

Annotated songs are mostly pop in strict time. Trained on those alone, the network waits for
the end of an eight-bar phrase, and misses plain changes in freer music.
"""

from collections.abc import Sequence

import numpy as np

from affetto.segmentation.similarity import PARTS, Beats

Marked = tuple[Beats, np.ndarray]
"""Beats, and the boundaries among them, counted in beats."""


def medley(songs: Sequence[Marked], random: np.random.Generator) -> Marked:
    """Excerpts end to end, as long as a song. Its boundaries are the joints and the songs' own."""
    length = songs[int(random.integers(len(songs)))][0].count
    typical = random.choice([40, 40, 40, 300])
    bands, notes, boundaries = [], [], []
    filled = 0
    # No song follows itself, since that joint might not be heard.
    for chosen in random.permutation(len(songs)):
        beats, marks = _excerpt(songs[chosen], round(typical * random.uniform(0.6, 1.5)), random)
        bands.append(beats.bands)
        notes.append(beats.notes)
        boundaries += [filled, *(filled + marks)]
        filled += beats.count
        if filled >= length:
            break
    return Beats(np.vstack(bands), np.vstack(notes)), np.array(boundaries[1:])


def _excerpt(song: Marked, count: int, random: np.random.Generator) -> Marked:
    beats, marks = song
    count = min(count, beats.count)
    speed = np.ones(count * PARTS)
    if random.random() < 0.7:  # Another tempo, which also wanders.
        knots = random.normal(random.uniform(-0.7, 0.3), 0.1, count // 8 + 2)
        speed = np.exp(np.interp(np.arange(len(speed)) / (8 * PARTS), range(len(knots)), knots))
    speed *= min(1, beats.count * PARTS / speed.sum())
    places = (np.cumsum(speed) - speed[0]) / PARTS
    places += random.integers(max(1, int(beats.count - places[-1])))
    inside = marks[(marks > places[0]) & (marks < places[-1])]
    excerpt = Beats(_sample(beats.bands, places * PARTS), _sample(beats.notes, places[::2] * 2))
    return excerpt, np.searchsorted(places, inside) / PARTS


def _sample(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    below = np.minimum(places.astype(int), len(rows) - 2)
    share = np.minimum(places - below, 1).astype(np.float32)[:, None]
    return rows[below] * (1 - share) + rows[below + 1] * share
