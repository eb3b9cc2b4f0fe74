"""Finding the files that hold the same recording, by their fingerprints.

An index holds a few codes of each file, and every code of every file is looked up in it. A file
is compared with the few that share most codes with it, however many files there are.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.ndimage import uniform_filter1d

from affetto.corpora.building.fingerprint import BITS, CODES_PER_S
from affetto.features.timeline import Timeline

# Unrelated music differs in half of the bits.
_MAX_DIFFERING = 0.3
_WINDOW_S = 4
# Of the shorter file. A shared jingle or sample is less.
_MIN_SHARED = 0.5
# A code of very many files points to the first of them only, which still joins all copies.
_FILES_PER_CODE = 8
_COMPARISONS_PER_FILE = 12
_OFFSETS_PER_PAIR = 3
_PREFIX_BITS = 26


def group_recordings(fingerprints: Sequence[Timeline]) -> list[int]:
    """For each fingerprint, the position of the first one of the same recording."""
    if not fingerprints:
        return []
    codes = [fingerprint.values["codes"].ravel() for fingerprint in fingerprints]
    index = _Index(fingerprints)
    same = DisjointSet(range(len(codes)))
    for file, own in enumerate(codes):
        for other, offset in islice(index.candidates(file, own), _COMPARISONS_PER_FILE):
            if same.connected(file, other):
                continue
            if shared_part(codes[other], own, offset=offset) >= _MIN_SHARED:
                same.merge(file, other)
    firsts: dict[int, int] = {}
    return [firsts.setdefault(same[file], file) for file in range(len(codes))]


def shared_part(first: np.ndarray, second: np.ndarray, *, offset: int) -> float:
    """The share of the shorter sound that both hold, with `first[offset]` at `second[0]`."""
    shorter = min(int(np.count_nonzero(codes)) for codes in (first, second))
    first, second = first[max(offset, 0) :], second[max(-offset, 0) :]
    first, second = first[: len(second)], second[: len(first)]
    heard = (first != 0) & (second != 0)
    differing = np.bitwise_count(first ^ second)[heard] / BITS
    smoothed = uniform_filter1d(differing, _WINDOW_S * CODES_PER_S)
    return int((smoothed < _MAX_DIFFERING).sum()) / max(shorter, 1)


class _Index:
    """The anchor codes of all files, sorted, each with its file and place."""

    def __init__(self, fingerprints: Sequence[Timeline]) -> None:
        anchors = [self._anchors(fingerprint) for fingerprint in fingerprints]
        codes, places = (np.concatenate(column) for column in zip(*anchors, strict=True))
        files = np.repeat(np.arange(len(anchors), dtype=np.int32), [len(it[0]) for it in anchors])
        order = np.argsort(codes, kind="stable")
        self._codes, self._places, self._files = codes[order], places[order], files[order]
        self._prefixes = np.zeros(1 << _PREFIX_BITS, bool)
        self._prefixes[codes >> (BITS - _PREFIX_BITS)] = True

    @staticmethod
    def _anchors(fingerprint: Timeline) -> tuple[np.ndarray, np.ndarray]:
        codes = fingerprint.values["codes"]
        places = (
            np.arange(len(codes), dtype=np.int32) * codes.shape[1] + fingerprint.values["anchor"]
        )
        distinct, first = np.unique(codes.ravel()[places], return_index=True)
        return distinct[distinct != 0], places[first[distinct != 0]]

    def candidates(self, file: int, codes: np.ndarray) -> Iterator[tuple[int, int]]:
        """Other files that hold some of `codes`, with the offset, by how many codes agree."""
        # One look at a table rules out most codes, where a binary search would take twenty.
        places = np.flatnonzero(self._prefixes[codes >> (BITS - _PREFIX_BITS)])
        places = places[np.argsort(codes[places])]
        starts = np.searchsorted(self._codes, codes[places], side="left")
        ends = np.searchsorted(self._codes, codes[places], side="right")
        query, rank = np.nonzero(np.arange(_FILES_PER_CODE) < (ends - starts)[:, None])
        entries = starts[query] + rank
        files, offsets = self._files[entries], self._places[entries] - places[query]
        others = files != file
        votes = Counter(zip(files[others].tolist(), offsets[others].tolist(), strict=True))
        tried: Counter[int] = Counter()
        for (other, offset), _ in votes.most_common():
            tried[other] += 1
            if tried[other] <= _OFFSETS_PER_PAIR:
                yield other, offset
