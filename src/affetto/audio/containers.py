"""Opening a file with FFmpeg so that it reads that file, all of it, and nothing else."""

import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import av

from affetto.audio.headers import CorrectedFile, find_correction
from affetto.errors import AudioError

# Leaves out playlists and scripts, which would make FFmpeg open other files or addresses.
_CONTAINERS = (
    "aac,ac3,aiff,ape,asf,au,avi,caf,flac,flv,matroska,mov,mp3,mpc,mpc8,mpeg,mpegts,ogg,w64,wav,wv"
)
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}


def unreadable(error: OSError) -> AudioError:
    """The system's reason, as the error of one recording."""
    return AudioError(f"it cannot be read: {error.strerror}")


def check_readable(path: Path) -> None:
    """Refuse what is missing, empty, or a pipe or device, whose reading might never end."""
    try:
        status = path.stat()
    except OSError as error:
        raise unreadable(error) from None
    if not stat.S_ISREG(status.st_mode):
        raise AudioError("it is not an ordinary file")
    if status.st_size == 0:
        raise AudioError("the file is empty")


@contextmanager
def open_container(path: Path) -> Iterator[av.container.InputContainer]:
    """The file as a container with at least one audio stream."""
    check_readable(path)
    with ExitStack() as stack:
        try:
            correction = find_correction(path)
            corrected = correction and stack.enter_context(CorrectedFile(path, correction))
            container = av.open(
                # An absolute path cannot be mistaken for a protocol, as "http:x.mp3" could.
                corrected or str(path.absolute()),
                "r",
                container_options=_OPTIONS,
                metadata_errors="replace",
            )
        except av.FFmpegError:
            raise AudioError("it is not audio in a known format") from None
        except OSError as error:
            raise unreadable(error) from None
        stack.enter_context(container)
        if not container.streams.audio:
            raise AudioError("it has no audio stream")
        yield container
