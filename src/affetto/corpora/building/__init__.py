"""From a folder of music to a corpus: selection, duplicates by sound, and excerpts."""
