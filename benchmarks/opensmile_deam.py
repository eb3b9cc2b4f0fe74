"""`opensmile` on the DEAM clips at hand, beside the means of DEAM's own features.

python benchmarks/opensmile_deam.py FOLDER
"""

import argparse
from pathlib import Path

import pandas as pd

from affetto.features.papers.smile import OpenSmile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raw", type=Path, help="holds deam and deam-feature-table")
    raw = parser.parse_args().raw
    table = pd.read_csv(raw / "deam-feature-table/opensmile_means.csv", index_col=0)
    # A delta's mean is next to zero in any clip, so it would only compare noise.
    table = table.loc[:, ~table.columns.str.contains("_de")]
    table.columns = table.columns.str.replace("pcm_fftMag_mfcc", "mfcc").str.replace(
        "amean", "mean"
    )
    smile = OpenSmile()
    files = sorted((raw / "deam/MEMD_audio").glob("*.mp3"))
    clips = {int(file.stem): smile.describe_clip(smile.measure(file)) for file in files}
    ours = pd.DataFrame(clips).T.rename(columns=lambda name: name.split(".", 1)[1])[table.columns]
    theirs = table.loc[ours.index]
    distance = (ours - theirs).abs() / table.std()
    r = ours.corrwith(theirs)
    print(f"median distance in standard deviations over DEAM: {distance.stack().median():.2f}")
    print("by clip:", distance.median(axis=1).round(2).to_dict())
    print(f"median r over {len(ours)} clips: {r.median():.2f}")
    print("descriptors with r under 0.8:", r[r < 0.8].round(2).to_dict())


if __name__ == "__main__":
    main()
