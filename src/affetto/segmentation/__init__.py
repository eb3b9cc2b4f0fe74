"""Boundary detectors, peak picking and the emotion-change filter."""
