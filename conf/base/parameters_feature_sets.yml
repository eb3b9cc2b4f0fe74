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
