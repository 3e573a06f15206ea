"""Converts Python values to the arguments of `_core`."""

import json
import os
from collections.abc import Mapping
from typing import Any

from gpdial._core import Error

Path = str | os.PathLike[str]
Settings = Mapping[str, object]


def encode_path(path: Path | None) -> str:
    name = "" if path is None else os.fspath(path)
    if "\0" in name or name != name.encode(errors="replace").decode():
        raise Error(f"the name {name!r} holds a NUL, or is not UTF-8")
    return name


def resolve_config_path(name: str) -> str:
    """Makes a file's path absolute, for use by other processes. A bundled config's name is unchanged."""
    return os.path.abspath(name) if os.path.isfile(name) else name


def _to_builtin(value: Any) -> object:
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays.
        return value.tolist()
    return list(value) if isinstance(value, range) else os.fspath(value)


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=_to_builtin)


def to_yaml(value: object) -> str:
    """A string is YAML already, as it is after `--set`."""
    return value if isinstance(value, str) else to_json(value)


def format_assignments(settings: Settings | None) -> list[str]:
    return [f"{key}={to_yaml(value)}" for key, value in (settings or {}).items()]
