"""A folder in which `kedro run` works: writing one, and keeping it in step with Affetto."""

import hashlib
import json
import re
import shlex
import tomllib
from pathlib import Path

from affetto.errors import SettingsError
from affetto.files import replacing

_PACKAGE = Path(__file__).parent
_OURS = re.compile(r"conf/(base/)?[\w-]+\.yml")
_FORMAT_VERSION = 1
_RECORD = "conf/.affetto.json"
"""The digest of each configuration file as it was written, which tells ours from a user's edit."""

_PYPROJECT = """\
[tool.kedro]
package_name = "affetto"
project_name = "Affetto"
kedro_init_version = "1.7.0"
source_dir = "src"
"""
_STARTING_FILES = {
    "pyproject.toml": _PYPROJECT,
    ".gitignore": "__pycache__/\n.venv/\n.viz/\n/data/\n/conf/local/*\n!.gitkeep\n",
    ".telemetry": "consent: false\n",
    "conf/local/.gitkeep": "",
    "data/01_raw/.gitkeep": "",
    "src/.gitkeep": "",
}


def checkout() -> Path | None:
    """The clone that Affetto runs from, or None where it is an installed copy."""
    return None if (_PACKAGE / "template").is_dir() else _PACKAGE.parents[1]


def write_project(folder: Path) -> list[str]:
    """Make a project in `folder`, or bring its configuration up to date. Lists what changed.

    Only a file that is as Affetto wrote it is ever replaced or removed.
    """
    _check_usable(folder)
    shipped, recorded = _configuration(), _recorded(folder)
    wanted = _digests(shipped)
    outdated, conflicts = [], ""
    for name in sorted(wanted | recorded):
        present = _digest_at(folder / name)
        if present == wanted.get(name):
            continue
        if present in (None, recorded.get(name)):
            outdated.append(name)
        elif recorded.get(name) != wanted.get(name):
            conflicts += f"  {folder / name}\n"
    if conflicts:
        raise SettingsError(
            "nothing was written, because this version of Affetto must replace or remove files "
            f"that hold changes of yours:\n{conflicts}"
            "Put those settings in conf/local, move the files out of conf, and run this again."
        )
    starting = {name: text.encode() for name, text in _STARTING_FILES.items()}
    starting |= _shipped("notebooks/*.ipynb")
    absent = [name for name in starting if not (folder / name).exists()]
    for name in outdated + absent:
        _put(folder / name, (shipped | starting).get(name))
    record = {"format_version": _FORMAT_VERSION, "files": wanted}
    _put(folder / _RECORD, json.dumps(record, indent=1).encode())
    return outdated + absent


def check_current(folder: Path) -> None:
    """Refuse another version's configuration: it names that version's classes and datasets."""
    if (recorded := _recorded(folder)) and recorded != _digests(_configuration()):
        raise SettingsError(
            "conf/base was written by another version of Affetto. To update it, and keep your "
            f"own files, run:\n  affetto init {shlex.quote(str(folder))}"
        )


def check_path(folder: Path) -> None:
    """Kedro finds `conf/` by a glob pattern, and MLflow its database by a URL. Neither escapes."""
    if found := re.search(r"[*?]|\[.+?]|%[0-9a-fA-F]{2}", str(folder.resolve())):
        raise SettingsError(
            f"Kedro and MLflow misread {found[0]} in {folder.resolve()}: "
            "a project needs a path without it"
        )


def _check_usable(folder: Path) -> None:
    check_path(folder)
    if (folder / "src" / "affetto").is_dir():
        raise SettingsError(f"{folder} is a clone of Affetto, in which `kedro run` already works")
    pyproject = folder / "pyproject.toml"
    if not pyproject.exists():
        return
    try:
        tools = tomllib.loads(pyproject.read_text(encoding="utf-8")).get("tool", {})
    except ValueError as error:
        raise SettingsError(f"{pyproject} cannot be read: {error}") from None
    if tools.get("kedro", {}).get("package_name") != "affetto":
        raise SettingsError(
            f"{pyproject} belongs to another project. Choose another folder, or add this to "
            f"the file:\n{_PYPROJECT}"
        )


def _shipped(*patterns: str) -> dict[str, bytes]:
    root = checkout() or _PACKAGE / "template"
    paths = sorted(path for pattern in patterns for path in root.glob(pattern))
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def _configuration() -> dict[str, bytes]:
    return _shipped("conf/base/*.yml", "conf/logging.yml")


def _recorded(folder: Path) -> dict[str, str]:
    path = folder / _RECORD
    if not path.exists():
        return {}
    try:
        record = json.loads(path.read_bytes())
        files = dict(record["files"])
        if record["format_version"] == _FORMAT_VERSION and all(map(_OURS.fullmatch, files)):
            return files
    except (ValueError, KeyError, TypeError):
        pass
    raise SettingsError(f"{path} is damaged or too new: delete it, and run `affetto init` again")


def _digest(content: bytes) -> str:
    # git on Windows changes the ends of lines, which is no edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _digests(files: dict[str, bytes]) -> dict[str, str]:
    return {name: _digest(content) for name, content in files.items()}


def _digest_at(path: Path) -> str | None:
    return _digest(path.read_bytes()) if path.exists() else None


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink()
        return
    with replacing(path) as scratch:
        scratch.write_bytes(content)
