feature_sets:
  whisper_tiny: {type: affetto.features.encoder.Encoder, model: openai/whisper-tiny}
  whisper_base: {type: affetto.features.encoder.Encoder, model: openai/whisper-base}
