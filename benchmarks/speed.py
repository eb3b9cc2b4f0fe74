"""Decoding, `cues` and three other extractors, side by side on one core.

    python benchmarks/speed.py FOLDER_OF_MP3S

Each tool takes each file in turn, decoding included, after one warm-up. Times are CPU time.
"""

import argparse
import time
from pathlib import Path

import essentia
import essentia.standard
import librosa
import opensmile
import pandas as pd
from threadpoolctl import threadpool_limits

from affetto.audio.decode import load, stream
from affetto.features.cues import Cues
from affetto.features.cues.scales import RATE

REFERENCE = "Essentia MusicExtractor"
SMILE = opensmile.Smile(
    opensmile.FeatureSet.ComParE_2016, opensmile.FeatureLevel.LowLevelDescriptors
)


def librosa_common(path):
    samples, rate = librosa.load(path)
    spectrum = abs(librosa.stft(samples))
    mel = librosa.power_to_db(librosa.feature.melspectrogram(S=spectrum**2, sr=rate))
    librosa.feature.mfcc(S=mel)
    librosa.feature.chroma_stft(S=spectrum**2, sr=rate)
    librosa.feature.spectral_centroid(S=spectrum, sr=rate)
    librosa.feature.spectral_rolloff(S=spectrum, sr=rate)
    librosa.feature.spectral_contrast(S=spectrum, sr=rate)
    librosa.feature.spectral_flatness(S=spectrum)
    librosa.feature.rms(S=spectrum)
    librosa.feature.tempo(onset_envelope=librosa.onset.onset_strength(S=mel), sr=rate)


TOOLS = {
    "decoding to 16 kHz mono": lambda path: sum(map(len, stream(path, rate=RATE))),
    "cues": lambda path: Cues().describe_clip(Cues().measure(path)),
    "librosa, common features": librosa_common,
    REFERENCE: lambda path: essentia.standard.MusicExtractor()(str(path)),
    "openSMILE ComParE": lambda path: SMILE.process_signal(load(path, rate=44_100), 44_100),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.rglob("*.mp3"))
    essentia.log.infoActive = essentia.log.warningActive = False
    audio_s = sum(len(load(path, rate=RATE)) for path in files) / RATE
    spent = pd.Series(0.0, list(TOOLS))
    with threadpool_limits(1):
        for tool in TOOLS.values():
            tool(files[0])
        for path in files:
            for name, tool in TOOLS.items():
                start = time.process_time()
                tool(path)
                spent[name] += time.process_time() - start
    table = {"times real time": audio_s / spent, "times MusicExtractor": spent[REFERENCE] / spent}
    print(f"{len(files)} files, {audio_s:.0f} s of audio")
    print(pd.DataFrame(table).round(1))


if __name__ == "__main__":
    main()
