"""Errors whose message tells a user what to put right."""


class AffettoError(Exception):
    """Base of the errors that are shown without a traceback."""


class AudioError(AffettoError):
    """One recording cannot be used. A batch lists it and goes on."""


class DataError(AffettoError):
    """A corpus or table is missing, malformed or too small."""


class SettingsError(AffettoError):
    """A setting is unknown or has a value that is not allowed."""
