"""What the papers print, keyed as the rows of annotations.csv: statistic, dimension, subset.

From Aljanaki's thesis (2016), chapters 2 to 4, and Soleymani et al. (2013), section 3.4.
Nothing is computed from these.
"""

from collections.abc import Sequence

Key = tuple[str, str, str]

_GEMS = (
    *("amazement", "solemnity", "tenderness", "nostalgia", "calmness"),
    *("power", "joyful_activation", "tension", "sadness"),
)


def _per_emotion(statistic: str, subset: str, values: Sequence[float]) -> dict[Key, float]:
    return {(statistic, name, subset): value for name, value in zip(_GEMS, values, strict=True)}


def _per_year(statistic: str, scale: str, values: Sequence[float]) -> dict[Key, float]:
    return {(statistic, scale, str(2013 + n)): value for n, value in enumerate(values)}


_EMOTIFY = {
    ("sessions", "all", "all"): 8358,
    ("tracks_with_negative_kappa", "all", "not disliked"): 33,
    **_per_emotion("frequency", "all", [0.13, 0.2, 0.18, 0.26, 0.3, 0.18, 0.25, 0.23, 0.3]),
    ("spearman", "calmness/power", "all"): -0.64,
    ("spearman", "joyful_activation/sadness", "all"): -0.64,
    ("spearman", "tenderness/nostalgia", "all"): 0.51,
    ("spearman", "solemnity/tension", "all"): -0.2,
    ("eigenvalue", "1", "all"): 3.39,
    ("eigenvalue", "2", "all"): 1.76,
    ("eigenvalue", "3", "all"): 1.0,
    ("variance_explained", "all", "all"): 0.842,
    ("factors", "kaiser", "all"): 3,
    ("factors", "parallel_analysis", "all"): 3,
    ("factors", "optimal_coordinates", "all"): 3,
    ("factors", "acceleration_factor", "all"): 2,
    ("factors", "vss_1", "all"): 2,
    ("factors", "map", "all"): 2,
    **_per_emotion("genre_alpha", "mean", [0.46, 0.65, 0.82, 0.71, 0.83, 0.85, 0.91, 0.72, 0.69]),
    **_per_emotion(
        "mixed_model_chi2", "mood", [37.89, 0.9, 9.69, 2.0, 2.32, 5.1, 5.29, 10.01, 34.11]
    ),
    ("mixed_model_chi2", "amazement", "age"): 17.52,
    ("mixed_model_chi2", "solemnity", "age"): 4.55,
    ("mixed_model_chi2", "calmness", "age"): 42.75,
    ("profile_icc", "all", "all"): 0.16,
    ("profile_icc", "all", "not disliked"): 0.18,
    ("liking_consistency_r", "ICC of the ticked profiles", "all"): 0.26,
    ("participants_mean", "age", "all"): 30.32,
    ("participants_share", "mother_tongue", "english"): 0.38,
    ("ticks_per_session", "1", "all"): 0.37,
    ("ticks_per_session", "2", "all"): 0.3,
    ("ticks_per_session", "3", "all"): 0.33,
    ("majority_tracks", "any", "all"): 25,
    ("share_of_ticks", "amazement", "liked"): 0.08,
    ("share_of_ticks", "amazement", "disliked"): 0.02,
    ("share_of_ticks", "tension", "liked"): 0.05,
    ("share_of_ticks", "tension", "disliked"): 0.27,
    ("share_of_ticks", "sadness", "liked"): 0.06,
    ("share_of_ticks", "sadness", "disliked"): 0.27,
    ("glad_tracks", "any", "all"): 218,
    ("glad_tracks", "amazement", "all"): 0,
    ("glad_tracks", "solemnity", "all"): 11,
    ("glad_tracks", "tenderness", "all"): 16,
    ("glad_tracks", "sadness", "all"): 9,
}

_DEAM = {
    **_per_year("cronbach_alpha", "arousal", [0.27, 0.31, 0.66]),
    **_per_year("cronbach_alpha", "valence", [0.27, 0.2, 0.51]),
    **_per_year("gam_r2", "arousal", [0.13, 0.14, 0.44]),
    **_per_year("gam_r2", "valence", [0.13, 0.1, 0.37]),
    ("kruskal_wallis_h", "arousal", "cronbach_alpha"): 81.24,
    ("kruskal_wallis_h", "valence", "cronbach_alpha"): 57.91,
    ("kruskal_wallis_h", "arousal", "gam_r2"): 121.03,
    ("kruskal_wallis_h", "valence", "gam_r2"): 134.37,
    ("selected_by_mean_alpha", "all", "all"): 431,
    ("krippendorff_alpha_ordinal", "arousal", "2013"): 0.35,
    ("krippendorff_alpha_ordinal", "valence", "2013"): 0.32,
    ("kendall_w", "arousal", "2013"): 0.23,
    ("kendall_w", "valence", "2013"): 0.28,
    ("kendall_w_significant", "arousal", "2013"): 0.6,
    ("kendall_w_significant", "valence", "2013"): 0.658,
}

PUBLISHED: dict[str, dict[Key, float]] = {"emotify": _EMOTIFY, "deam": _DEAM}
