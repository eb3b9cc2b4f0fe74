import wave

import numpy as np
import pytest

from affetto.emotions import GEMS

EACH = "annotations/annotations per each rater"
MEANS = "annotations/annotations averaged per song"
DYNAMIC = "dynamic (per second annotations)"
SAMPLES = "sample_15000ms,sample_15500ms,sample_16000ms"

# Invented miniatures in each corpus's layout, with its quirks. A number is a sound's seed.
LAYOUTS = {
    "emotify": {
        "data.csv": f"track id, genre, {', '.join(GEMS)}, mood, liked, disliked, age, gender, "
        "mother tongue\n"
        + "".join(
            f"{track},{genre},1,0,0,0,0,0,0,0,1,3,1,0,30,1,Dutch\n"
            for track, genre in [(54, "classical"), (80, "classical"), *[(154, "rock")] * 2]
        ),
        "emotifymusic/classical/54.wav": 1,
        "emotifymusic/classical/80.wav": 2,
        "emotifymusic/rock/54.wav": 3,
    },
    "soundtracks": {
        "mean_ratings_set1.csv": "\ufeffnumber,valence,energy,tension,anger,fear,happy,sad,tender\n"
        + "".join(f"00{number},{number}.5,2,3,4,5,6,7,8\n" for number in range(1, 5)),
        "set1_tracklist.csv": "Nro,Album name\n001,A Film\n002,A Film \n"
        "003,The Portait of a Lady\n004,The Portrait of a Lady\n",
        "Set1/Set1/001.wav": 1,
    },
    "deam": {
        "metadata/metadata_2013.csv": 'song_id,Artist,Song title,Genre\n2,"One\t",A,"\tPop"\n',
        "metadata/metadata_2014.csv": "Id,Artist,Track,Genre,labels\n1001,ONE,B,pop,x,y,,\n",
        "metadata/metadata_2015.csv": "id,title,artist,genre,\n2001,C,Two,Jazz,x,y,\n",
        f"{EACH}/song_level/static_annotations_songs_1_2000.csv": "workerID, SongId, Valence, "
        "Arousal\nw1,2,3,7\nw2,2,5,9\nw1,1001,1,2\nw1,1001,3,2\n",
        f"{EACH}/song_level/static_annotations_songs_2000_2058.csv": "SongId, WorkerId, "
        "Arousal_Average, Valence_Average\n2001,w3,8,4\n",
        f"{EACH}/{DYNAMIC}/valence/2.csv": f"{SAMPLES}\n0.1,0.2,0.3\n0.3,0.4,0.5\n",
        f"{EACH}/{DYNAMIC}/arousal/2.csv": f"{SAMPLES}\n-0.1,-0.2,-0.3\n-0.3,-0.4,-0.5\n",
        f"{EACH}/{DYNAMIC}/valence/1001.csv": f"WorkerId,{SAMPLES}\nw1,0,0,0\nw2,1,1,1\nw1,.5,.5\n",
        f"{EACH}/{DYNAMIC}/arousal/1001.csv": f"WorkerId,{SAMPLES}\nw2,-1,-1,-1\nw1,.2,.2,.2\n",
        f"{MEANS}/song_level/static_annotations_averaged_songs_1_2000.csv": "song_id, "
        "valence_mean, arousal_mean\n2,4,8\n1001,2,2\n",
        f"{MEANS}/song_level/static_annotations_averaged_songs_2000_2058.csv": "song_id, "
        "valence_mean, arousal_mean\n2001,4,8\n",
        f"{MEANS}/{DYNAMIC}/valence.csv": f"song_id,{SAMPLES}\n2,0.2,0.3,0.4\n1001,0.5,0.5\n",
        f"{MEANS}/{DYNAMIC}/arousal.csv": f"song_id,{SAMPLES}\n2,-0.2,-0.3,-0.4\n1001,0,0,\n",
        "MEMD_audio/2.wav": 1,
        "features/2.csv": "frameTime;F0final_sma_amean\n0;100\n0.5;110\n",
    },
    "1000songs": {
        "annotations/songs_info.csv": "song_id,Artist,Song title,Genre,Mediaeval 2013 set\n"
        "2,One,A,Pop,development\n3,Three,D,Pop,evaluation\n",
        "annotations/static_annotations.csv": "song_id,mean_arousal,mean_valence\n2,4,8\n3,1,2\n",
        "annotations/valence_cont_average.csv": f"song_id,{SAMPLES}\n2,0,0,0\n3,1,1,1\n",
        "annotations/arousal_cont_average.csv": f"song_id,{SAMPLES}\n2,0,0,0\n3,0,0,-1\n",
    },
    "mine": {
        "tracks.csv": "track,artist\n007,One\nb,Two\n",
        "ratings.csv": "track,rater,valence,arousal\n007,x,1,9\nb,x,9,1\n",
        "curves.csv": "track,rater,time_s,tension\n007,x,0.7,-0.9\n007,x,0,0.1\n",
        "segments.csv": "track,rater,start_s,end_s\nb,x,0,1.5\n",
        "audio/007.wav": 1,
    },
}


@pytest.fixture
def write(tmp_path):
    """Write files, by their paths, into a folder of `tmp_path`."""

    def write_files(folder, files):
        for name, content in files.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                path.write_text(content, encoding="utf-8")
                continue
            with wave.open(str(path), "wb") as sound:
                sound.setparams((1, 2, 8000, 0, "NONE", ""))
                sound.writeframes(np.random.default_rng(content).bytes(1600))

    return write_files


@pytest.fixture
def raw(tmp_path, write):
    """A folder with a miniature of every corpus."""
    for folder, files in LAYOUTS.items():
        write(folder, files)
    return tmp_path
