# docs/segments.md explains the detectors and the filter.
segments:
  model: repetition_net  # the headline, and the detector that is saved
  compare_models: []     # the random baseline always runs
  extra_features: []     # the feature sets that those read, besides segment_frames
  folds: 5
  reference: consensus   # or one rater's name
  structural_raters: []  # raters who mark structure, not emotion; each is scored apart
  other_references: false  # also score against any rater's marks, and changes of each scale
  rating_scale: null     # the ends of the annotated valence and arousal, such as [1, 10]
  min_change: 0.2        # of valence or arousal (-1 to 1) at a boundary; 0 keeps every candidate
  emotion_model: kernel_ridge  # the filter's static model
  emotion_corpora: []    # whose ratings it learns from, besides this corpus's own; run them first
  emotion_trials: 8
  export: []             # a file per track, in any of txt (Audacity), lab, svl, jams

feature_sets:
  segment_frames: {type: affetto.segmentation.frames.SegmentFrames}
  beat_features: {type: affetto.segmentation.thesis_features.BeatFeatures}
  mel_spectrogram: {type: affetto.segmentation.thesis_features.MelSpectrogram}
  mel_spectrogram_large: {type: affetto.segmentation.thesis_features.MelSpectrogram, bands: 80, high_hz: 16000}

models:
  repetition_net: {type: affetto.segmentation.repetition_net.RepetitionNet}
  repetition_net_small:
    {type: affetto.segmentation.repetition_net.RepetitionNet, members: 1, channels: 16, medleys: 0.5, learning_rate: 0.008}
  random_boundaries: {type: affetto.segmentation.unsupervised.RandomBoundaries}
  foote: {type: affetto.segmentation.unsupervised.Foote}
  convex_nmf: {type: affetto.segmentation.unsupervised.ConvexNMF}
  mood_tracking: {type: affetto.segmentation.unsupervised.MoodTracking}
  mood_tracking_modified: {type: affetto.segmentation.unsupervised.ModifiedMoodTracking}
  structural_features: {type: affetto.segmentation.unsupervised.StructuralFeatures}
  thesis_cnn: {type: affetto.segmentation.cnn.ThesisCNN}
  thesis_cnn_large: {type: affetto.segmentation.cnn.ThesisCNN, features: mel_spectrogram_large, context: 108}
  svr_grid: {type: affetto.models.static.SVR, search: grid}

corpora:
  demo:
    segments: {model: repetition_net_small, folds: 3, emotion_trials: 3, rating_scale: [1, 9]}
  rwc_sections:
    segments: {reference: irisa, structural_raters: [irisa, salami1]}

presets:
  unsupervised_segments:  # thesis chapter 5; needs the essentia extra
    segments:
      compare_models: [foote, convex_nmf, mood_tracking, mood_tracking_modified, structural_features]
      extra_features: [beat_features]
      other_references: true
  cnn_segments:  # thesis chapter 6; needs the torch extra, and hours without a GPU
    segments:
      compare_models: [thesis_cnn]
      extra_features: [mel_spectrogram]
      folds: 10
      other_references: true
  thesis_filter:  # thesis 6.5, whose threshold is 0.4 on a scale from 0 to 10
    segments: {emotion_model: svr_grid, min_change: 0.08}
