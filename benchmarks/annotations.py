"""Ingestion, cleaning and analysis of all of DEAM, against a loop over its songs.

    python benchmarks/annotations.py FOLDER [--copies 10] [--no-loop] [--errors]

FOLDER holds `deam`. Each measurement is CPU time on one thread, in a process of its own, after
start-up. The loop does less than the stage: no consensus, left-out raters, mixed models or
figures, and one fixed penalty for its GAMs where the stage tries 57.
"""

import argparse
import csv
import resource
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd
from omegaconf import OmegaConf
from scipy import stats
from statsmodels.gam.api import BSplines, GLMGam
from threadpoolctl import threadpool_limits

from affetto.annotations.consensus import fit_consensus
from affetto.annotations.panel import Panel, joined, resample
from affetto.corpora.readers import read_corpus
from affetto.pipelines.cleaning import Settings, analyse_ratings, clean_ratings

PARAMETERS = Path(__file__).parents[1] / "conf/base/parameters_cleaning.yml"
EACH = "deam/annotations/annotations per each rater"
CURVES = f"{EACH}/dynamic (per second annotations)"
SCALES = ("valence", "arousal")
COMPARED = ["cronbach_alpha", "cronbach_alpha_standardised", "icc_2", "kendall_w", "gam_r2"]


def stage(raw: Path) -> pd.Series:
    """What the nodes of `deam.ingestion` and `deam.cleaning` compute."""
    conf = OmegaConf.load(PARAMETERS)
    merged = OmegaConf.merge(conf.cleaning, conf.corpora.deam.cleaning)
    settings = Settings.model_validate(OmegaConf.to_container(merged))
    corpus = read_corpus("deam", raw)
    clean_ratings(corpus, settings)
    found = analyse_ratings(corpus, settings, 0)[0].query("subset == 'all'")
    return found[found["statistic"].isin(COMPARED)].groupby("statistic")["value"].mean()


def loop(raw: Path) -> pd.Series:
    warnings.simplefilter("ignore")  # Flat raters divide by zero.
    static = pd.read_csv(
        raw / EACH / "song_level/static_annotations_songs_1_2000.csv", skipinitialspace=True
    )
    songs = []
    for scale in SCALES:
        table = static.pivot_table(scale.title(), "workerID", "SongId").round()
        for level in ("ordinal", "interval"):
            krippendorff.alpha(table.to_numpy(), level_of_measurement=level)
        for path in (raw / CURVES / scale).glob("*.csv"):
            songs.append(one_song(pd.read_csv(path).filter(like="sample").T.dropna()))
    return pd.DataFrame(songs)[COMPARED].mean()


def one_song(curves: pd.DataFrame) -> dict[str, object]:
    """`curves` has a row per time and a column per rater."""
    n, k = curves.shape
    varying = curves.loc[:, curves.var() > 1e-12]
    r = varying.corr().to_numpy()[np.triu_indices(varying.shape[1], 1)].mean()
    shifted = curves - curves.mean() + curves.mean(axis=None)
    times, raters = k * curves.mean(axis=1).var(), n * curves.mean().var()
    error = shifted.var(axis=1).sum() / (n - 1)
    splines = BSplines(np.repeat(np.arange(n), k)[:, None], df=[20], degree=[3])
    y = shifted.to_numpy().ravel()
    gam = GLMGam(y, np.ones((n * k, 1)), smoother=splines, alpha=1000).fit()
    kept = curves.loc[:, curves.corrwith(curves.mean(axis=1)) >= 0.1]
    return {
        "cronbach_alpha": max(alpha(curves), 0),
        "cronbach_alpha_standardised": max(
            varying.shape[1] * r / (1 + (varying.shape[1] - 1) * r), 0
        ),
        "icc_2": (times - error) / (times + (k - 1) * error + k * (raters - error) / n),
        "kendall_w": stats.friedmanchisquare(*curves.to_numpy()).statistic / (k * (n - 1)),
        "gam_r2": 1 - gam.scale / y.var(ddof=1),
        "selected": kept.shape[1] >= 5 and alpha(kept) > 0.6,
        "labels": (curves.mean(axis=1), curves.std(axis=1)),
    }


def alpha(curves: pd.DataFrame) -> float:
    k = curves.shape[1]
    return k / (k - 1) * (1 - curves.var().sum() / curves.sum(axis=1).var())


def enlarge(raw: Path, target: Path, copies: int) -> None:
    """DEAM's annotation files `copies` times over, under new song ids."""
    offsets = range(0, 10_000 * copies, 10_000)
    for scale in SCALES:
        (target / CURVES / scale).mkdir(parents=True)
        for path in (raw / CURVES / scale).glob("*.csv"):
            for offset in offsets:
                (target / CURVES / scale / f"{int(path.stem) + offset}.csv").symlink_to(path)
    for path in [*(raw / EACH).glob("song_level/*.csv"), *raw.glob("deam/metadata/*.csv")]:
        with path.open(newline="", encoding="utf-8") as file:
            header, *rows = filter(None, csv.reader(file))
        at = int(header[0] == "workerID")
        copy = target / path.relative_to(raw)
        copy.parent.mkdir(exist_ok=True)
        with copy.open("w", newline="", encoding="utf-8") as file:
            more = (
                [*r[:at], int(r[at]) + offset, *r[at + 1 :]] for offset in offsets for r in rows
            )
            csv.writer(file).writerows([header, *more])


def timed(job: Callable[[Path], pd.Series], raw: Path) -> pd.Series:
    with threadpool_limits(1):
        start = time.process_time()
        found = job(raw)
        seconds = time.process_time() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    return pd.Series({"seconds": seconds, "peak GB": peak, **found})


def apart(job: Callable[[Path], pd.Series], raw: Path) -> pd.Series:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(timed, job, raw).result()


def error_calibration(panel: Panel) -> float:
    """The RMS difference of two halves' consensus, in units of its stated error. Ideally 1."""
    random = np.random.default_rng(0)
    halves = {
        id(stack): random.random(stack.raters.shape).argsort(1)[..., None] % 2
        for stack in panel.stacks
    }
    first, second = (
        fit_consensus(
            panel.with_values(
                lambda s, half=half: np.where(halves[id(s)] == half, s.values, np.nan)
            )
        )
        for half in (0, 1)
    )
    difference = joined(first.values) - joined(second.values)
    return (
        np.nanmean((difference / np.hypot(joined(first.errors), joined(second.errors))) ** 2) ** 0.5
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("raw", type=lambda path: Path(path).resolve())
    parser.add_argument("--copies", type=int, default=10, help="the size of the large run")
    parser.add_argument("--no-loop", action="store_true")
    parser.add_argument("--errors", action="store_true", help="only check the labels' errors")
    arguments = parser.parse_args()
    if arguments.errors:
        for scale, panel in resample(read_corpus("deam", arguments.raw)).items():
            print(f"{scale}: halves differ by {error_calibration(panel):.2f} stated errors")
        return
    results = {"Affetto": apart(stage, arguments.raw)}
    if not arguments.no_loop:
        results["loop"] = apart(loop, arguments.raw)
    if arguments.copies > 1:
        with tempfile.TemporaryDirectory() as folder:
            enlarge(arguments.raw, Path(folder), arguments.copies)
            results[f"Affetto, {arguments.copies} copies"] = apart(stage, Path(folder))
    table = pd.DataFrame(results).T[["seconds", "peak GB", *COMPARED]]
    table.insert(1, "ratio", table["seconds"] / table["seconds"].iloc[0])
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
