static:
  features: auto        # a name under feature_sets, or several joined by +; `table` is the corpus's own
  model: kernel_ridge   # the headline: this model on those features
  compare_models: [linear, svr]  # each runs on the same features; the mean baseline always runs
  compare_features: []           # each runs with the same model
  protocols: [cleaned, all_tracks, official_split]  # the first is the main one; others run where they apply
  targets: null         # every rated scale
  folds: 10
  inner_folds: 5        # for tuning and calibration, inside each training fold
  trials: 10            # Optuna trials per training fold
  weigh_by_uncertainty: true
  coverage: 0.9         # of the interval around each prediction

models:
  mean: {type: affetto.models.static.Mean}
  linear: {type: affetto.models.static.Linear}
  least_squares: {type: affetto.models.static.Linear, penalised: false}
  svr: {type: affetto.models.static.SVR}
  svr_linear: {type: affetto.models.static.SVR, kernel: linear}
  svr_poly: {type: affetto.models.static.SVR, kernel: poly}
  svr_thesis: {type: affetto.models.static.SVR, search: grid, eliminate: true}
  kernel_ridge: {type: affetto.models.kernel_ridge.KernelRidge}
  gaussian_process: {type: affetto.models.gaussian_process.GaussianProcess}

corpora:
  demo:
    static: {folds: 5, inner_folds: 3, trials: 6}
