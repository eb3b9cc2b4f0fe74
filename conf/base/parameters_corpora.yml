# Each entry under `corpora` is a pipeline: `kedro run --pipeline <name>`.
# docs/own-corpus.md explains the settings, and docs/corpora.md the public corpora.
ingestion:
  reader: open
  group_by: artist
  repeats: refuse

corpora:
  demo:
    ingestion:
      reader: demo
      scales: {valence: [1, 9], arousal: [1, 9]}
      curve_scales: {valence: [-1, 1], arousal: [-1, 1]}
      caveat: The audio is synthetic and the raters are simulated.
      demo: {tracks: 60, seed: 0}

  emotify:
    ingestion:
      reader: emotify
      credit: "Emotify: Aljanaki, Wiering and Veltkamp (2016). Music from Magnatune."

  soundtracks:
    ingestion:
      reader: soundtracks
      group_by: film
      credit: "Soundtracks, set 1: Eerola and Vuoskoski (2011). For academic research."

  deam:
    ingestion:
      reader: deam
      feature_table: deam-feature-table/opensmile_means.csv
      credit: "DEAM: Aljanaki, Yang and Soleymani (2017). Non-commercial use."

  songs1000:
    ingestion:
      reader: songs1000
      folder: 1000songs
      feature_table: deam-feature-table/opensmile_means.csv
      credit: "1000 Songs: Soleymani et al. (2013). Non-commercial use."

  vgmidi:
    ingestion:
      group_by: track  # A track is a piece. `artist` holds the game series, of which there are only 13.
      curve_scales: {valence: [-1, 1], arousal: [-1, 1]}
      credit: "VGMIDI: Ferreira and Whitehead (2019)."
      caveat: The audio is rendered from MIDI.

  rwc_sections:
    ingestion:
      credit: >-
        RWC 2.0: Goto et al. (CC BY-NC 4.0). Boundaries from SALAMI (CC0) and IRISA/Metiss
        (CC BY-NC-SA 3.0).
      caveat: The audio is rendered from MIDI, and the boundaries are structural, not emotional.
