"""CPU time to tune, calibrate and fit each default static model once, as corpora grow.

    python benchmarks/static.py

The tracks are simulated: the features of `cues` with random values, and nine labels to match.
"""

import resource
import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from affetto.audio.decode import Samples
from affetto.features.cues import Cues
from affetto.models.examples import Examples
from affetto.models.kernel_ridge import KernelRidge
from affetto.models.static import SVR, Linear
from affetto.models.training import train

CAUSES, TARGETS = 20, 9


def simulated(tracks: int) -> Examples:
    random = np.random.default_rng(0)
    names = Cues().describe_clip(Cues().measure(Samples(random.normal(size=160_000), 16_000)))
    causes = random.normal(size=(tracks, CAUSES)) / np.sqrt(CAUSES)
    features, labels = (
        causes @ random.normal(size=(CAUSES, width)) + random.normal(size=(tracks, width))
        for width in (len(names), TARGETS)
    )
    table = pd.DataFrame(features, columns=[f"cues/{name}" for name in names])
    return Examples(table, pd.DataFrame(labels), np.arange(tracks) // 3, np.ones(tracks))


if __name__ == "__main__":
    for tracks in (400, 4000, 18_000):
        examples = simulated(tracks)
        for model in (KernelRidge(), Linear(), SVR()):
            start = time.process_time()
            with threadpool_limits(1):
                train(model, examples, trials=10)
            print(f"{tracks} tracks, {type(model).__name__}: {time.process_time() - start:.1f} s")
        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
