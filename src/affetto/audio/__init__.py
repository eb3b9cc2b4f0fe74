"""Decoding and resampling: the one door for sound."""
