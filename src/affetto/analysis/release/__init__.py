"""Training and scoring the model of `affetto analyze`, across corpora."""
