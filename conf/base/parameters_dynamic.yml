# Emotion over time: see docs/dynamic.md.
dynamic:
  features: auto          # a name under feature_sets or feature_files, or several sets joined by +
  model: level_and_contour  # the headline: this model on those features
  # Each runs on the same features; the baseline mean_curve always runs.
  compare_models: [mlr, lr_smoothed, plsr, multilevel, kalman]
  compare_features: []    # each runs with features_model
  features_model: null    # the fixed algorithm of the feature leaderboard; null is `model`
  prediction_files: {}    # name: a table of your own predictions, scored beside the models
  feature_files: {}       # name: a table of your own features, run beside the feature sets
  windows_s: [[2, 0]]     # features describe these [before, after] spans around each half second
  protocols: [cross_validation]  # the first is the main one; others run where they apply
  designs:
    cross_validation: {}
    by_artist: {group_by: artist}
    official_split: {train: {split: [development, train]}, test: {split: [evaluation, test]}}
    mediaeval_2013: {train: {split: [development]}, test: {split: [evaluation]}}
    mediaeval_2014: {train: {year: [2013]}, test: {year: [2014]}}
    mediaeval_2015: {train: {year: [2013, 2014]}, test: {year: [2015]}}
  folds: 5
  min_tracks: 15          # with fewer that have curves and features, nothing is trained
  start_s: 15             # scoring starts here, once raters have settled
  rank_by: [ccc, rmse]    # the second breaks ties
  trials: 0               # Optuna trials per training fold, for the models under `search`
  inner_folds: 3
  search:                 # option: [low, high], on a log scale
    lr_smoothed: {penalty: [0.01, 30], smooth_s: [1, 30]}
    plsr: {components: [1, 20]}
    multilevel: {level_penalty: [0.01, 30], deviation_penalty: [0.01, 30]}
    kalman: {penalty: [0.01, 30]}
    lsb: {trees: [30, 400], depth: [1, 6]}
    step_svr: {cost: [0.03, 10], gamma: [0.03, 3]}
    svr_ccrf: {svr.cost: [0.03, 10], svr.gamma: [0.03, 3]}
    ccnf: {neurons: [2, 20], penalty: [0.0001, 0.1]}
    lstm: &network {learning_rate: [0.0003, 0.03], input_noise: [0.1, 2], weight_decay: [0.01, 3]}
    blstm: *network
    lstm_icl: *network
    blstm_elm: &inner_network {network.learning_rate: [0.0003, 0.03], network.input_noise: [0.1, 2]}
    similarity_lstm: *inner_network
    autoencoder_blstm: *inner_network

# Any of these also takes `select` (features kept per target), `context` and `smooth_s`.
models:
  level_and_contour: {type: affetto.models.sequence.contour.LevelAndContour}
  mean_curve: {type: affetto.models.sequence.linear.MeanCurve}
  mlr: {type: affetto.models.sequence.linear.LinearRegression}
  mlr_selected: {type: affetto.models.sequence.linear.LinearRegression, select: 30}
  lr_context: {type: affetto.models.sequence.linear.LinearRegression, penalty: 3, context: true}
  lr_smoothed: {type: affetto.models.sequence.linear.LinearRegression, penalty: 1, smooth_s: 10}
  plsr: {type: affetto.models.sequence.linear.PartialLeastSquares}
  multilevel: {type: affetto.models.sequence.linear.MultiLevelRegression}
  lsb: {type: affetto.models.sequence.boosting.LeastSquaresBoosting}
  feature_filters: {type: affetto.models.sequence.boosting.SingleFeatureFilters}
  combo: {type: affetto.models.sequence.boosting.Combination}
  step_svr: {type: affetto.models.sequence.kernels.SupportVectorRegression}
  step_svr_linear: {type: affetto.models.sequence.kernels.SupportVectorRegression, kernel: linear}
  gpr: {type: affetto.models.sequence.kernels.GaussianProcess}
  kalman: {type: affetto.models.sequence.kalman.KalmanFilter}
  svr_ccrf: {type: affetto.models.sequence.fields.RandomField}
  ccnf: {type: affetto.models.sequence.fields.NeuralField}
  # These need the torch extra.
  lstm: {type: affetto.models.sequence.recurrent.Lstm}
  blstm: {type: affetto.models.sequence.recurrent.Lstm, bidirectional: true}
  blstm_ccc: {type: affetto.models.sequence.recurrent.Lstm, bidirectional: true, loss: ccc}
  lstm_icl:
    {type: affetto.models.sequence.recurrent.Lstm, layers: [250, 150, 50], pretrain: true,
     learning_rate: 0.001, patience: 3}
  blstm_elm: {type: affetto.models.sequence.recurrent.MultiScaleFusion}
  similarity_lstm: {type: affetto.models.sequence.embedded.SimilarityLstm}
  autoencoder_blstm: {type: affetto.models.sequence.embedded.AutoencoderLstm}

corpora:
  demo:
    dynamic: {compare_models: [mlr, lr_smoothed, multilevel]}
  vgmidi:
    dynamic: {protocols: [cross_validation, by_artist]}
  deam:
    dynamic:
      protocols: [cross_validation, official_split]
      # DEAM's files lack the split of 2013, which songs1000 has, so those clips are cross-validated.
      designs: {mediaeval_2013: {train: {year: [2013]}, test: null}}
  songs1000:
    dynamic: {protocols: [cross_validation, official_split]}

presets:
  # Thesis 4.7: every algorithm on the same features, without and with the networks.
  dynamic_classic:
    dynamic:
      compare_models: [mlr, mlr_selected, lr_context, lr_smoothed, lsb, feature_filters, combo, plsr,
                       multilevel, step_svr, gpr, kalman, svr_ccrf, ccnf]
  dynamic_algorithms:
    dynamic:
      compare_models: [mlr, mlr_selected, lr_context, lr_smoothed, lsb, feature_filters, combo, plsr,
                       multilevel, step_svr, gpr, kalman, svr_ccrf, ccnf,
                       lstm, blstm, blstm_ccc, lstm_icl, blstm_elm, similarity_lstm,
                       autoencoder_blstm]
  dynamic_tuned:
    dynamic: {trials: 12}
  # Thesis 4.8: every feature set on the same algorithm.
  dynamic_features:
    dynamic:
      compare_models: []
      compare_features: [opensmile, songs1000, mirtoolbox, harmonic, compressibility, band_energy,
                         edges, valleys]
      protocols: [cross_validation]
  # The same with the thesis's own network and number of folds. Add it to the one above.
  dynamic_features_lstm:
    dynamic: {features_model: lstm_icl, folds: 20}
  # The same with the linear SVR that MediaEval 2015 trained on every team's features (4.5.3).
  dynamic_features_svr:
    dynamic: {features_model: step_svr_linear}
  # The dynamic half of Table 2 of the 1000 Songs paper.
  songs1000_table_2_dynamic:
    dynamic:
      features: songs1000
      compare_features: [songs1000_mfcc, songs1000_shape, songs1000_contrast, songs1000_chroma]
      model: mlr
      compare_models: []
      windows_s: [[1, 0]]
      protocols: [official_split]
      rank_by: [distance, tau]
  # The three editions of MediaEval (thesis 4.5), each with that year's cleaning and ranking.
  mediaeval_2013:
    cleaning: ${presets.cleaning_2013.cleaning}
    dynamic: {protocols: [mediaeval_2013], start_s: 5, rank_by: [r, rmse]}
  mediaeval_2014:
    cleaning: ${presets.cleaning_2014.cleaning}
    dynamic: {protocols: [mediaeval_2014], rank_by: [r, rmse]}
  mediaeval_2015:
    cleaning: ${presets.cleaning_2015.cleaning}
    dynamic: {protocols: [mediaeval_2015], rank_by: [rmse, r]}
  # DEAM's official feature files as they are, one row per half second.
  deam_feature_files:
    dynamic: {features: precomputed, windows_s: [[0.5, 0]]}
