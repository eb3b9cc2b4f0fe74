"""Fetching a public corpus from its official address."""

import logging
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from affetto.corpora.settings import Download
from affetto.errors import DataError

logger = logging.getLogger(__name__)

MAX_UNPACKED_BYTES = 20 << 30

_TIMEOUT_S = 30
_CHUNK_BYTES = 1 << 18


def ensure_downloaded(folder: Path, downloads: Sequence[Download], *, spare: Path | None) -> Path:
    """The folder that holds the corpus: `folder`, or `spare` if that is read-only and lacks it.

    The last file that `downloads` provide is the corpus's annotations. Where it is present nothing
    is fetched, whatever else is missing; and as it arrives last, a killed download is taken up
    again.
    """
    annotations = downloads[-1].provides[-1]
    if (folder / annotations).exists():
        return folder
    if not folder.parent.is_dir():
        raise DataError(f"{folder.parent} does not exist: check the setting raw")
    target = folder
    if spare and not os.access(folder if folder.exists() else folder.parent, os.W_OK):
        logger.info("%s is read-only and lacks the corpus, so %s is used", folder.parent, spare)
        target = spare
    wanted = [item for item in downloads if _missing(item, target)]
    for position, download in enumerate(wanted):
        try:
            _fetch(download, target)
        except (
            OSError,
            ValueError,
            EOFError,
            tarfile.TarError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            steps = [
                f"  {item.url} -> {', '.join(str(folder / name) for name in item.provides)}"
                for item in (wanted[position:] if target == folder else downloads)
            ]
            raise DataError(
                f"The corpus is not in {folder}, and {download.url} could not be fetched "
                f"({_reason(error)}).\nDownload these yourself and unpack any archive, or set "
                "raw=FOLDER to where you have them:\n" + "\n".join(steps)
            ) from None
    return target


def _missing(download: Download, folder: Path) -> list[str]:
    return [name for name in download.provides if not (folder / name).exists()]


def _reason(error: Exception) -> str:
    import requests

    unreachable = isinstance(error, requests.ConnectionError | requests.Timeout)
    return "the server cannot be reached" if unreachable else str(error)


def _fetch(download: Download, folder: Path) -> None:
    import pooch

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".download-", dir=folder) as scratch:
        downloader = pooch.HTTPDownloader(
            progressbar=True, chunk_size=_CHUNK_BYTES, timeout=_TIMEOUT_S
        )
        fetched = Path(
            pooch.retrieve(download.url, download.sha256, "fetched", scratch, downloader=downloader)
        )
        names = _missing(download, folder)
        if len(download.provides) == 1 and Path(names[0]).suffix:
            fetched.rename(folder / names[0])
            return
        unpacked = _unpack(fetched)
        sources = [_find(name, unpacked, alone=len(download.provides) == 1) for name in names]
        for name, source in zip(names, sources, strict=True):
            source.rename(folder / name)


def _find(name: str, unpacked: Path, *, alone: bool) -> Path:
    """What is to become `name`: the entry so named, a zip of it, or else the whole archive."""
    if matches := sorted(unpacked.rglob(name), key=lambda path: len(path.parts)):
        return matches[0]
    if inner := sorted(unpacked.rglob(f"{name}.zip")):
        return _find(name, _unpack(inner[0]), alone=True)
    if not alone:
        raise ValueError(f"the archive has no {name}")
    return unpacked


def _unpack(archive: Path) -> Path:
    """Unpack beside the archive. No member can land outside that folder, or fill the disk."""
    folder = archive.with_name(f"{archive.name}.unpacked")
    folder.mkdir()
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            _check_size(sum(member.file_size for member in zipped.infolist()), folder)
            zipped.extractall(folder)  # It drops any drive, root or ".." from a member's path.
    elif tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tarred:
            # Once moved, even a link that points inside the archive could point outside.
            members = [member for member in tarred if member.isfile() or member.isdir()]
            _check_size(sum(member.size for member in members), folder)
            tarred.extractall(folder, members, filter="data")
    else:
        raise ValueError("what came is not a zip or tar archive")
    return folder


def _check_size(size: int, folder: Path) -> None:
    room = min(MAX_UNPACKED_BYTES, shutil.disk_usage(folder).free)
    if size > room:
        raise ValueError(f"it unpacks to {size >> 20} MiB, and there is room for {room >> 20}")
