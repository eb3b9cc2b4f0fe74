# `kedro run --pipeline release` trains the model of `affetto analyze`: see docs/model-card.md.
release:
  # Those that are in `raw` with audio are used. Each puts its own scales on the common one, from
  # -1 to 1 with 0 neutral: a weighted sum of its labels, plus `constant`.
  corpora:
    emotify:
      valence: {joyful_activation: 0.85, tenderness: 0.55, calmness: 0.3, amazement: 0.25, solemnity: -0.15,
                power: -0.4, tension: -0.8, sadness: -0.85, constant: -0.15}
      arousal: {joyful_activation: 0.6, power: 0.6, tension: 0.35, amazement: 0.25, solemnity: -0.15,
                nostalgia: -0.25, tenderness: -0.35, sadness: -0.4, calmness: -0.5}
    soundtracks:  # Its valence is pleasantness, on which sad music scores high.
      valence: {valence: 0.15, happy: 0.08, sad: -0.08, constant: -0.85}
      arousal: {energy: 0.25, constant: -1.25}
    deam: &nine_points
      valence: {valence: 0.25, constant: -1.25}
      arousal: {arousal: 0.25, constant: -1.25}
    songs1000: *nine_points
  model: served_kernel_ridge
  exclude: ["level.*", "*.peakiness_*"]  # these features follow playback gain, and the codec
  folds: 10
  trials: 6

models:
  served_kernel_ridge: {type: affetto.models.kernel_ridge.KernelRidge, product_only: true}
