"""The benchmark for emotion over time: MediaEval's "Emotion in Music" task (thesis chapter 4)."""
