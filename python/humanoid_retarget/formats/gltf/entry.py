"""Checked access to a glTF file's JSON, so that every complaint names its place."""

import reprlib
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ...base.errors import FormatError

OUR_EXTRAS = "humanoid_retarget"
_EXPORT_AGAIN = "The file is damaged; export it again."
_LARGEST_INTEGER = 2**53


class JsonObject:
    """One JSON object. A key whose value is null counts as absent."""

    __slots__ = ("data", "label", "path", "root")

    def __init__(
        self, data: Any, label: str, path: str = "", root: "JsonObject | None" = None
    ) -> None:
        self.label, self.path, self.root = label, path, root
        if not isinstance(data, dict):
            raise self.error(f"must be an object, not {reprlib.repr(data)}")
        self.data: dict[str, Any] = data

    def __contains__(self, key: str) -> bool:
        return self.data.get(key) is not None

    @property
    def top(self) -> "JsonObject":
        return self.root or self

    @property
    def place(self) -> str:
        return f"{self.label}: {self.path or 'the JSON'}"

    def error(self, problem: str, remedy: str = _EXPORT_AGAIN) -> FormatError:
        return FormatError(f"{self.place} {problem}. {remedy}")

    def child(self, key: str) -> "JsonObject":
        """An empty object where there is none."""
        return self._nested(self.data[key] if key in self else {}, key)

    def extension(self, *names: str) -> "JsonObject | None":
        """The first of these extensions that the object has."""
        if "extensions" not in self:
            return None
        extensions = self.child("extensions")
        return next((extensions.child(name) for name in names if name in extensions), None)

    def ours(self) -> "JsonObject":
        """What this package noted in the extras, which may otherwise hold anything."""
        extras = self.data.get("extras")
        return self._nested(extras if type(extras) is dict else {}, "extras").child(OUR_EXTRAS)

    def array(self, key: str) -> list[Any]:
        return self._typed(key, list, [], "an array")  # type: ignore[no-any-return]

    def item(self, key: str, index: int) -> "JsonObject":
        return self._nested(self.data[key][index], f"{key}[{index}]")

    def items(self, key: str) -> Iterator["JsonObject"]:
        return (self.item(key, index) for index in range(len(self.array(key))))

    def text(self, key: str, default: str | None = None) -> str:
        return self._typed(key, str, default, "text")  # type: ignore[no-any-return]

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        if (word := self.text(key, default)) not in choices:
            raise self.error(f"has {key} {reprlib.repr(word)}, but needs {' or '.join(choices)}")
        return word

    def integer(self, key: str, default: int | None = None, least: int = 0) -> int:
        value = self.data.get(key)
        return self._whole(key, default if value is None else value, least)

    def numbers(self, key: str, default: Sequence[float]) -> Sequence[float]:
        values = self.data.get(key)
        if values is None:
            return default
        if type(values) is list and len(values) == len(default) and all(map(_is_number, values)):
            return values
        raise self.error(
            f"has {key} {reprlib.repr(values)}, but needs {len(default)} finite numbers"
        )

    def index(self, key: str, collection: str, owner: "JsonObject | None" = None) -> int:
        """An index into an array of `owner`, by default of the whole file."""
        return self._within(key, self.integer(key), collection, owner or self.top)

    def indices(self, key: str, collection: str) -> list[int]:
        values = [self._whole(key, value, 0) for value in self.array(key)]
        if values:
            self._within(key, max(values), collection, self.top)
        return values

    def follow(self, key: str, collection: str, owner: "JsonObject | None" = None) -> "JsonObject":
        return (owner or self.top).item(collection, self.index(key, collection, owner))

    def _nested(self, data: Any, step: str) -> "JsonObject":
        return JsonObject(data, self.label, f"{self.path}.{step}" if self.path else step, self.top)

    def _typed(self, key: str, kind: type, default: Any, wanted: str) -> Any:
        value = self.data.get(key)
        if type(value := default if value is None else value) is not kind:
            raise self._wrong(key, value, wanted)
        return value

    def _whole(self, key: str, value: Any, least: int) -> int:
        if type(value) in (int, float) and least <= value < _LARGEST_INTEGER and value % 1 == 0:
            return int(value)
        raise self._wrong(key, value, f"a whole number, at least {least}")

    def _within(self, key: str, index: int, collection: str, owner: "JsonObject") -> int:
        if index >= (count := len(owner.array(collection))):
            raise self.error(f"has {key} {index}, out of range: there are {count} {collection}")
        return index

    def _wrong(self, key: str, value: Any, wanted: str) -> FormatError:
        found = f"no {key}" if value is None else f"{key} {reprlib.repr(value)}"
        return self.error(f"has {found}, but needs {wanted}")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and -1e38 < value < 1e38
