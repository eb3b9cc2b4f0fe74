# From ratings to labels: see docs/cleaning.md.
cleaning:
  rate_hz: 2
  max_gap_s: 10
  # In this order. Switch one with --params cleaning.steps.<name>.enabled=true
  steps:
    swapped_labels: {type: affetto.annotations.steps.SwappedLabels, enabled: false}
    drop_disliked: {type: affetto.annotations.steps.DropDisliked, enabled: false}
    fleiss_filter: {type: affetto.annotations.steps.FleissFilter, enabled: false, min_kappa: 0}
    most_rated: {type: affetto.annotations.steps.MostRated, enabled: false, per_genre: 15}
    orientation: {type: affetto.annotations.steps.Orientation, enabled: false, seconds: 15}
    rater_filter:
      {type: affetto.annotations.steps.RaterFilter, enabled: false, min_r: 0.1, min_raters: 5}
    cronbach_filter:
      {type: affetto.annotations.steps.CronbachFilter, enabled: false, min_alpha: 0.6, combine: mean}
    bias_shift: {type: affetto.annotations.steps.BiasShift, enabled: false, target: song}
  static_average: mean  # or per_choice, glad, consensus
  curve_average: consensus  # or mean
  analysis:
    factors: null  # How many to extract; by default the median of the tests' advice.
    genre_tracks: null  # Alpha by genre and majorities use so many most rated tracks a genre, or all.
    holdout_folds: 5  # For judging the consensus; 0 skips that.

corpora:
  emotify:
    cleaning:
      analysis: {factors: 3, genre_tracks: 15}  # The thesis's three factors, and its subset A.
      steps:
        drop_disliked: {enabled: true}
        fleiss_filter: {enabled: true}
  deam:
    cleaning:
      steps:
        swapped_labels: {enabled: true}
        # The full songs of 2015 were the test set, which the selection did not touch.
        rater_filter: {exempt: ["2015"]}
        cronbach_filter: {exempt: ["2015"]}

presets:
  # Thesis 3.3, for any corpus of tick boxes.
  cleaning_gems:
    cleaning:
      static_average: mean
      steps:
        drop_disliked: {enabled: true}
        fleiss_filter: {enabled: true}
  # The 1000 Songs paper.
  cleaning_2013:
    cleaning:
      rate_hz: 1
      curve_average: mean
      steps:
        orientation: {enabled: true, seconds: 5}
  # Thesis 4.4 and 4.5.2.
  cleaning_2014:
    cleaning:
      curve_average: mean
      steps:
        orientation: {enabled: true, seconds: 15}
  # Thesis 4.5.3: the selection of DEAM's training clips.
  cleaning_2015:
    cleaning:
      curve_average: mean
      steps:
        orientation: {enabled: true, seconds: 15}
        rater_filter: {enabled: true}
        cronbach_filter: {enabled: true}
        bias_shift: {enabled: true, target: static}
  # DEAM's files as they are, swap included, for comparison with other papers.
  deam_as_published:
    cleaning:
      static_average: mean
      curve_average: mean
      steps:
        swapped_labels: {enabled: false}
