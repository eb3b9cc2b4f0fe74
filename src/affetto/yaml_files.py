"""Settings in YAML, read as they were typed: `no` is not false, and `007` is not 7.

The settings' types then convert what has to be converted.
"""

import re
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

import yaml

from affetto.errors import DataError, SettingsError
from affetto.text_files import read_text

MAX_BYTES = 1 << 20

_TAG = "tag:yaml.org,2002:"
# Text copied from a web page has no-break spaces where YAML needs plain ones.
_LAYOUT = re.compile(r"^[- \xa0]+|:[ \xa0]+", re.MULTILINE)
_HINTS = {
    r"^ *\t": "Indent with spaces, not tabs",
    r'"[^"]*\\': "Put a path that has backslashes in single quotes",
    r":[\[{]": "Put a space after each colon",
    r": .*: ": "Put quotes around a text that has a colon",
}


class TextLoader(yaml.CSafeLoader):
    """Every key and value is text, except an empty value or `null`."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise _fault(key, f"{key.value} is set twice")
            seen.add(str(key.value))
        for (_, before), (key, value) in pairwise(node.value if node.flow_style else []):
            if before.tag == _TAG + "str" and value.tag == _TAG + "null" and not value.value:
                raise _fault(key, "put quotes around a text that has a comma")
        self.flatten_mapping(node)
        return {
            self.construct_scalar(key): self.construct_object(value, deep=True)
            for key, value in node.value
        }


class NumberLoader(TextLoader):
    """Values also become numbers, `true` and `false`, where JSON would read them so."""


def _resolve(loader: type[TextLoader], **patterns: str) -> None:
    for tag, pattern in patterns.items():
        loader.add_implicit_resolver(_TAG + tag, re.compile(f"(?:{pattern})$"), None)


_resolve(TextLoader, null="|~|null|Null|NULL", merge="<<")
_resolve(
    NumberLoader,
    bool="true|True|TRUE|false|False|FALSE",
    int="-?(0|[1-9][0-9]*)",
    float=r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?",
)


def read_yaml(path: Path, loader: type[TextLoader]) -> dict[str, Any]:
    """The settings in a file, which may be empty."""
    try:
        text = read_text(path, max_bytes=MAX_BYTES)
    except DataError as error:
        raise SettingsError(str(error)) from None
    values = parse_yaml(text, loader, source=str(path))
    if not isinstance(values, dict | None):
        raise SettingsError(f"{path} must hold lines of the form `name: value`")
    return values or {}


def parse_yaml(text: str, loader: type[TextLoader], *, source: str) -> Any:
    """`source` says in an error where the text is from."""
    text = _LAYOUT.sub(lambda spaces: spaces[0].replace("\xa0", " "), text)
    try:
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        line = "".join(text.splitlines()[number : number + 1])
        unreadable = line if isinstance(error, yaml.scanner.ScannerError) else ""
        hints = [hint for pattern, hint in _HINTS.items() if re.search(pattern, unreadable)][:1]
        fault = ". ".join([", ".join(filter(None, [error.context, error.problem])), *hints])
        raise SettingsError(f"{source} is not valid YAML, line {number + 1}: {fault}") from None
    except yaml.reader.ReaderError as error:
        raise SettingsError(f"{source} is not plain text: {error.reason}") from None


def _fault(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
