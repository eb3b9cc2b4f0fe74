# Each entry under `corpora` is a pipeline: `kedro run --pipeline <name>`.
# docs/own-corpus.md explains the settings, and docs/corpora.md the public corpora.
ingestion:
  reader: open
  repeats: refuse

feature_sets:
  precomputed: {type: affetto.features.precomputed.Precomputed}

corpora:
  demo:
    ingestion:
      reader: demo
      demo: {tracks: 60, seed: 0}

  emotify:
    ingestion:
      reader: emotify
      credit: "Emotify: Aljanaki, Wiering and Veltkamp (2016). Music from Magnatune."
      downloads:  # Annotations come last: once they are there, nothing more is fetched.
        - url: https://www2.projects.science.uu.nl/memotion/emotifydata/emotifymusic.zip
          provides: [emotifymusic]
        - url: https://www2.projects.science.uu.nl/memotion/emotifydata/data.csv
          provides: [data.csv]

  soundtracks:
    ingestion:
      reader: soundtracks
      credit: "Soundtracks, set 1: Eerola and Vuoskoski (2011). For academic research."
      downloads:
        - url: https://files.osf.io/v1/resources/p6vkg/providers/osfstorage/?zip=
          provides: [Set1, set1_tracklist.csv, mean_ratings_set1.csv]

  deam:
    ingestion:
      reader: deam
      feature_table: deam-feature-table/opensmile_means.csv
      credit: "DEAM: Aljanaki, Yang and Soleymani (2017). Non-commercial use."
      downloads:
        - url: https://cvml.unige.ch/databases/DEAM/DEAM_audio.zip
          sha256: e2814325f573ade8caebc697f0efcfdf7207142b737d72558a416117ca591353
          provides: [MEMD_audio]
        - url: https://cvml.unige.ch/databases/DEAM/metadata.zip
          sha256: 3d1d5ab42e852803a770f2cfbd685c6b464e1ebe76f26b0e10954597902b90f8
          provides: [metadata]
        - url: https://cvml.unige.ch/databases/DEAM/DEAM_Annotations.zip
          sha256: 809b0feb4ba6196c1eda9b2b7b33b892b11fa71457cfceb0d47e832ed1a5f15f
          provides: [annotations]

  songs1000:
    ingestion:
      reader: songs1000
      feature_table: deam-feature-table/opensmile_means.csv
      credit: "1000 Songs: Soleymani et al. (2013). Non-commercial use."
      downloads:
        - url: http://cvml.unige.ch/databases/emoMusic/clips_45sec.tar.gz
          sha256: 3994a5d5fefc27f9540d1a69cd7f1294c68e6cb311ce49765021e2e9c7a1057b
          provides: [clips_45seconds]
        - url: http://cvml.unige.ch/databases/emoMusic/annotations.tar.gz
          sha256: e0cb0b06e1b0ce7f04b1572fc410937699b7fad9dae67ddaa745f06cda4b0b33
          provides: [annotations]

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
