# docs/segments.md explains the detectors and the filter.
segments:
  model: repetition_net  # the headline, and the detector that is saved
  compare_models: []     # the random baseline always runs
  extra_features: []     # the feature sets that those read, besides segment_frames
  folds: 5
  reference: consensus   # or one rater's name
  structural_raters: []  # raters who mark structure, not emotion; each is scored apart
  min_change: 0.2        # of valence or arousal (-1 to 1) at a boundary; 0 keeps every candidate
  emotion_model: kernel_ridge  # the filter's static model
  emotion_corpora: []    # whose ratings it learns from, besides this corpus's own; run them first
  emotion_trials: 8
  export: []             # a file per track, in any of txt (Audacity), lab, svl, jams

feature_sets:
  segment_frames: {type: affetto.segmentation.frames.SegmentFrames}
  beat_features: {type: affetto.segmentation.thesis_features.BeatFeatures}
  mel_spectrogram: {type: affetto.segmentation.thesis_features.MelSpectrogram}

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

corpora:
  demo:
    segments: {model: repetition_net_small, folds: 3, emotion_trials: 3}
  rwc_sections:
    segments: {reference: irisa, structural_raters: [irisa, salami1]}

presets:
  unsupervised_segments:  # thesis chapter 5; needs the essentia extra
    segments:
      compare_models: [foote, convex_nmf, mood_tracking, mood_tracking_modified, structural_features]
      extra_features: [beat_features]
  cnn_segments:  # thesis chapter 6; needs the torch extra, and hours without a GPU
    segments:
      compare_models: [thesis_cnn]
      extra_features: [mel_spectrogram]
      folds: 10
