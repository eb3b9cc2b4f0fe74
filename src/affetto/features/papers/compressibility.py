"""How far a lossless coder shrinks the sound (thesis 4.8.1, after Kumar et al. 2014)."""

from typing import ClassVar

import av
import numpy as np

from affetto.features.papers.framewise import Frames
from affetto.features.papers.spectra import RATE, SpectralSet

_FULL_SCALE = 32767


class Compressibility(SpectralSet):
    """The size of each FLAC frame as a share of its 16-bit samples: high for loud noise."""

    version: ClassVar[int] = 1

    def frames(self, samples: np.ndarray) -> list[Frames]:
        coder = av.CodecContext.create("flac", "w")
        assert isinstance(coder, av.AudioCodecContext)
        coder.sample_rate, coder.layout, coder.format = RATE, "mono", "s16"
        pcm = np.rint(np.clip(samples, -1, 1) * _FULL_SCALE).astype(np.int16)
        sound = av.AudioFrame.from_ndarray(pcm[None], format="s16", layout="mono")
        sound.sample_rate = RATE
        # Without a flush the last, partial frame stays behind: its header would outweigh it.
        sizes = np.array([packet.size for packet in coder.encode(sound)])
        times = (np.arange(len(sizes)) + 0.5) * coder.frame_size / RATE
        return [Frames(times, {"compressibility.flac": sizes / (coder.frame_size * pcm.itemsize)})]
