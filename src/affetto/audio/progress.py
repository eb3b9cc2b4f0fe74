"""How the decoder shows whoever supervises it that it has not hung."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[float], None]] = ContextVar("listener", default=lambda seconds: None)
"""Is called after each block with the seconds of the recording decoded so far."""
