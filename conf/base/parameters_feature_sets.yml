feature_sets:
  whisper_tiny: {type: affetto.features.encoder.Encoder, model: openai/whisper-tiny}
  whisper_base: {type: affetto.features.encoder.Encoder, model: openai/whisper-base}
  opensmile: {type: affetto.features.papers.smile.OpenSmile}
  songs1000: {type: affetto.features.papers.songs1000.Songs1000}
  compressibility: {type: affetto.features.papers.compressibility.Compressibility}
  band_energy: {type: affetto.features.papers.band_energy.MedianBandEnergy}
  edges: {type: affetto.features.papers.edges.EdgeHistograms}
  valleys: {type: affetto.features.papers.valleys.ValleysAndFlatness}
  mirtoolbox: {type: affetto.features.papers.mirtoolbox.MirToolbox}
  harmonic: {type: affetto.features.papers.harmony.Harmonic}
  perceptual: {type: affetto.features.papers.perceptual.PerceptualCues}
  songs1000_mfcc: {type: affetto.features.papers.songs1000.Songs1000, families: [mfcc]}
  songs1000_shape: {type: affetto.features.papers.songs1000.Songs1000, families: [shape]}
  songs1000_contrast: {type: affetto.features.papers.songs1000.Songs1000, families: [contrast]}
  songs1000_chroma: {type: affetto.features.papers.songs1000.Songs1000, families: [chroma]}

models:
  similarity_svr: {type: affetto.models.embedded.SimilaritySVR}
  autoencoder_svr: {type: affetto.models.embedded.AutoencoderSVR}

presets:
  # Thesis Table 3.4: the sets added one by one.
  thesis_table_3_4:
    static: &table_3_4
      features: opensmile+mirtoolbox+harmonic
      compare_features: [opensmile, opensmile+mirtoolbox]
      model: svr_thesis
      compare_models: []
      protocols: [cleaned]
      weigh_by_uncertainty: false
  # The same, keeping the answers of listeners who disliked the music.
  thesis_table_3_4_with_disliked:
    static: *table_3_4
    cleaning:
      steps:
        drop_disliked: {enabled: false}
  # Thesis Table 3.5: nine perceptual cues against all the audio features, on subset A.
  # For cues that musicians rated, give the corpus a feature table and set static.features=table.
  thesis_table_3_5:
    static:
      <<: *table_3_4
      features: perceptual
      compare_features: [opensmile+mirtoolbox+harmonic]
    cleaning:
      steps:
        most_rated: {enabled: true}
  # The static half of Table 2 of the 1000 Songs paper.
  songs1000_table_2:
    static:
      features: songs1000
      compare_features: [songs1000_mfcc, songs1000_shape, songs1000_contrast, songs1000_chroma]
      model: least_squares
      compare_models: []
      protocols: [official_split]
      weigh_by_uncertainty: false
  # Every set under the default model.
  feature_sets:
    static:
      compare_features:
        - songs1000
        - opensmile
        - mirtoolbox
        - harmonic
        - opensmile+mirtoolbox+harmonic
        - perceptual
        - compressibility
        - band_energy
        - edges
        - valleys
        - whisper_tiny
        - whisper_base
        - cues+whisper_tiny
        - cues+whisper_base
      compare_models: []
      protocols: [cleaned]
  # Thesis 4.8.2: features learned from openSMILE's, beside the same SVR on those themselves.
  learned_features:
    static:
      features: opensmile
      model: svr
      compare_models: [similarity_svr, autoencoder_svr]
      protocols: [cleaned]
