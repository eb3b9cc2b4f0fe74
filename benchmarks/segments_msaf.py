"""Run MSAF on audio files and print one JSON object per file. segments.py calls this.

It runs in MSAF's own environment, which cannot import Affetto.
Usage: python segments_msaf.py ALGORITHM,... FILE...
"""

import json
import sys
import tempfile
import time
import warnings
from pathlib import Path

import msaf


def run(path, algorithms):
    """The first algorithm's time includes decoding and features; the others reuse them."""
    found = {"track": path.stem}
    with tempfile.TemporaryDirectory() as scratch:
        # MSAF writes its features and estimates beside the audio's folder.
        link = Path(scratch, "audio", path.name)
        link.parent.mkdir()
        link.symlink_to(path.resolve())
        msaf.config.features_tmp_file = str(Path(scratch, "features.json"))
        for algorithm in algorithms:
            started = time.process_time()
            times, _ = msaf.process(str(link), boundaries_id=algorithm, labels_id=None)
            found[algorithm] = {"times": list(times), "cpu_s": time.process_time() - started}
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    algorithms, files = sys.argv[1].split(","), [Path(name) for name in sys.argv[2:]]
    run(files[0], algorithms[:1])  # Compiling librosa's functions is not part of the timing.
    for file in files:
        print(json.dumps(run(file, algorithms)), flush=True)
