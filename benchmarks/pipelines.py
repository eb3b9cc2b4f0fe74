"""Time and peak memory of each stage of some corpora, in a new project with empty caches.

    python benchmarks/pipelines.py CORPUS... [--params raw=/absolute/folder,...]

Each stage is a `kedro run` of its own, so its figure includes starting Kedro and MLflow.
"""

import argparse
import sys
import tempfile
from contextlib import chdir

from costs import cost

STAGES = ["ingestion", "cleaning", "features", "training", "evaluation"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--params", default="seed=0")
    parser.add_argument("--keep", help="the project's folder, in place of a temporary one")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cost(sys.executable, "-m", "affetto", "init", project := arguments.keep or scratch)
        run = [sys.executable, "-m", "kedro", "run", "--params", arguments.params, "--pipelines"]
        with chdir(project):
            for corpus in arguments.corpora:
                for stage in STAGES:
                    spent = cost(*run, f"{corpus}.{stage}")
                    print(
                        f"{corpus}.{stage}: {spent.wall_s:.0f} s, {spent.cpu_s:.0f} s of CPU, "
                        f"{spent.largest_mb:.0f} MB in the largest process",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
