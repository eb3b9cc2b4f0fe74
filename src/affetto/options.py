"""Typed settings, and building the classes that `conf/` names."""

import pkgutil
from collections.abc import Mapping
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from affetto.errors import SettingsError

T = TypeVar("T", bound=BaseModel)


class Options(BaseModel):
    """Base of every group of settings: immutable, and a misspelt key is an error."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _lists_need_no_brackets(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return values | {
            name: [item.strip() for item in values[name].split(",")]
            for name, field in cls.model_fields.items()
            if isinstance(values.get(name), str) and _is_list(field.annotation)
        }


def _is_list(annotation: Any) -> bool:
    kinds = get_args(annotation) if isinstance(annotation, UnionType) else [annotation]
    return {get_origin(kind) or kind for kind in kinds} - {type(None)} == {list}


def merge(*sources: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key, and any other value replaces what was there."""
    merged: dict[str, Any] = {}
    for source in sources:
        for key, value in source.items():
            both_map = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = merge(merged[key], value) if both_map else value
    return merged


def parse(kind: type[T], values: Any, *, key: str) -> T:
    """Validate `values`, naming each faulty setting by its full key."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            place = ".".join(filter(None, [key, *map(str, fault["loc"])]))
            faults.append(f"{place}: {_explain(fault)}" if place else _explain(fault))
        raise SettingsError("\n".join(faults)) from None


def _explain(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "extra_forbidden":
        return "there is no such setting"
    if fault["type"] == "missing":
        return "this setting is required"
    if fault["type"] == "tuple_type":
        return f"write the values in square brackets, as in [1, 9]; got {fault['input']!r}"
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    return f"{fault['msg']}; got {fault['input']!r}"


def build(entries: Mapping[str, Mapping[str, Any]], name: str, base: type[T], *, key: str) -> T:
    """Build `entries[name]`, whose `type` is a subclass of `base` and whose rest is its options."""
    if name not in entries:
        raise SettingsError(f"{key} has no entry {name!r}; it has {', '.join(entries)}")
    values = dict(entries[name])
    path = values.pop("type", "")
    try:
        kind = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise SettingsError(f"{key}.{name}.type: cannot import {path!r}: {error}") from None
    if not (isinstance(kind, type) and issubclass(kind, base)):
        raise SettingsError(f"{key}.{name}.type: {path!r} is not a {base.__name__}")
    return parse(kind, values, key=f"{key}.{name}")
