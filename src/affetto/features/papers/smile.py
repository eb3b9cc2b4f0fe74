"""The 260 openSMILE features of the MediaEval benchmark and of DEAM (thesis 3.5.1, 4.7).

They are the mean and standard deviation of the 65 ComParE descriptors and of their deltas.
"""

from functools import cache
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from affetto.extras import require
from affetto.features.papers.framewise import SILENCE_RMS, Frames, FramewiseSet

_HOP_S = 0.01
# openSMILE casts to 16 bits without clipping, and decoded MP3s overshoot full scale.
_FULL_SCALE = 32767 / 32768
_FAMILIES = {
    "voice": ("F0final", "voicing", "jitter", "shimmer", "logHNR"),
    "energy": ("audspec", "pcm_RMSenergy", "pcm_fftMag_fband"),
    "bands": ("audSpec_Rfilt",),
    "mfcc": ("mfcc",),
    "shape": ("pcm_zcr", "pcm_fftMag"),
}


class OpenSmile(FramewiseSet):
    """Families: voice, energy, bands, mfcc and shape. Descriptors keep openSMILE's names."""

    version: ClassVar[int] = 1

    sample_rate: int = Field(default=44100, ge=16000, le=48000)
    """DEAM's features were measured at the default. At 16000 it is over three times as fast."""

    @property
    def rate(self) -> int:
        return self.sample_rate

    def frames(self, samples: np.ndarray) -> list[Frames]:
        smile = _extractor()
        # After digital silence, which opens most MP3s, the RASTA bands overshoot up to 100-fold.
        start = min(int(np.argmax(np.abs(samples) > SILENCE_RMS)), len(samples) - self.rate // 2)
        (descriptors,) = smile(np.clip(samples[start:], -_FULL_SCALE, _FULL_SCALE), self.rate)
        values = {
            f"{_family(name)}.{name}": row
            for name, row in zip(smile.feature_names, descriptors, strict=True)
        }
        return [Frames(start / self.rate + np.arange(descriptors.shape[1]) * _HOP_S, values)]


def _family(descriptor: str) -> str:
    return next(family for family, starts in _FAMILIES.items() if descriptor.startswith(starts))


@cache
def _extractor() -> Any:
    opensmile = require("opensmile", extra="opensmile")
    # Reading both levels at once spares a second run for the deltas.
    return opensmile.Smile(opensmile.FeatureSet.ComParE_2016, "lld;lld_de")
