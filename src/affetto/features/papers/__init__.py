"""The feature sets of the thesis and of the 1000 Songs paper, a module each."""
