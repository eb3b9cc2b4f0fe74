"""`kedro run` with a `--params` that takes what people type.

Kedro's own keeps only the last of several `--params`, and splits a list or a path at its commas.
"""

import copy
import re
from collections.abc import Iterable
from typing import Any

import click
from kedro.framework.cli import project

from affetto.errors import SettingsError
from affetto.options import merge
from affetto.yaml_files import NumberLoader, parse_yaml

_KEY = r"\s*([\w.-]+)\s*="
# Anything else, such as a path with a colon or a hash in it, stays as it was typed.
_YAML_VALUE = re.compile(r"""[\[{].*[\]}]|(["']).*\1|[\w.+-]*""")


def parse_params(options: Iterable[str]) -> dict[str, Any]:
    """Nested settings from texts such as `seed=1,static.compare_models=[linear,svr]`."""
    settings: list[Any] = []
    for option in filter(None, (option.strip(" ,") for option in options)):
        before, *parts = re.split(f"(?:^|,){_KEY}", option)
        if before:
            raise SettingsError(f"{before!r} is not of the form name=value")
        for key, text in zip(parts[::2], map(str.strip, parts[1::2]), strict=True):
            is_yaml = _YAML_VALUE.fullmatch(text)
            value = parse_yaml(text, NumberLoader, source=key) if is_yaml else text
            for name in reversed(key.split(".")):
                value = {name: value}
            settings.append(value)
    return merge(*settings)


class _Params(click.Option):
    def type_cast_value(self, ctx: click.Context, value: Any) -> dict[str, Any]:
        if isinstance(value, dict):  # From the file of `--config`.
            return value
        try:
            return parse_params([value] if isinstance(value, str) else value)
        except SettingsError as error:
            raise click.BadParameter(str(error), ctx, self) from None


def run_command() -> click.Command:
    """Kedro's command, with that one option exchanged."""
    params = _Params(
        ["--params"],
        multiple=True,
        default=(),
        help="Settings for this run, such as raw=FOLDER,static.folds=5. May be repeated.",
    )
    command = copy.copy(project.run)
    command.params = [params if option.name == "params" else option for option in command.params]
    return command
