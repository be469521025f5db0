"""Makes dataclasses of the JSON that the libraries answer with."""

from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

from dspc.diagnostics import Location

T = TypeVar("T")


def load(kind: type[T], data: dict[str, Any], **given: object) -> T:
    """Fills each field of `kind` from `given`, or else from the key of its name.

    A `Location` may also be spread over the keys `file`, `line` and `column`.
    """
    values = dict(given)
    for name, annotation in _fields(cast(type, kind)):
        if name not in given:
            value = data.get(name, data.get(name.replace("_", "-")))
            if annotation is Location and value is None:
                value = data
            values[name] = _convert(annotation, value)
    return kind(**values)


@cache
def _fields(kind: Any) -> list[tuple[str, Any]]:
    return [(field.name, field.type) for field in fields(kind)]


def _convert(annotation: Any, value: Any) -> Any:
    if value is None:
        return None
    if annotation is Location:
        return Location(
            **{key: value[key] for key, _ in _fields(Location) if value.get(key)}
        )
    if isinstance(annotation, UnionType):
        (present,) = set(get_args(annotation)) - {NoneType}
        return _convert(present, value)
    if get_origin(annotation) is tuple:
        return tuple(_convert(get_args(annotation)[0], item) for item in value)
    if isinstance(annotation, type) and is_dataclass(annotation):
        return load(annotation, value)
    return value
