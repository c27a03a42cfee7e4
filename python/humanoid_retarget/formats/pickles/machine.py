"""Follows a pickle's opcodes, and builds nothing but plain values and inert stand-ins.

`pickle.Unpickler` would not do, even with `find_class` replaced: it allocates whatever a memo
index or a length claims, hashes keys of any depth, and cannot stop for joblib's inline arrays.
"""

import pickletools
from collections.abc import Callable, Iterator
from typing import IO, Any, cast

from ...base.limits import check_limit
from .stream import Stream

_BYTES_PER_OPCODE = 64  # about the size of a small object
_LONGEST_KEY = 256
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_FRESH = {"EMPTY_LIST": list, "EMPTY_SET": list, "EMPTY_TUPLE": list, "EMPTY_DICT": dict}
# How many values an opcode takes off the stack, unless it takes all since the last mark.
_OPERANDS = {
    **dict.fromkeys(("TUPLE1", "APPEND", "BUILD", "BINPERSID", "POP"), 1),
    **dict.fromkeys(("TUPLE2", "SETITEM", "REDUCE", "NEWOBJ", "STACK_GLOBAL"), 2),
    **dict.fromkeys(("TUPLE3", "NEWOBJ_EX"), 3),
}


class Inert(dict[str, Any]):
    """Stands for a class, a function or a call of one. Its items are the object's own."""

    def __init__(self, name: str, arguments: list[Any] | None = None) -> None:
        self.name, self.arguments = name, arguments or []
        self.built: Any = None  # the plain value that its state made of it


class Machine:
    """Tuples and sets become lists, and keys become text.

    Args:
        call: What a call gives, in place of the stand-in.
        build: What a stand-in becomes with its state, or None if it stays one.
        fetch: What a persistent id stands for.
    """

    def __init__(
        self,
        stream: Stream,
        call: Callable[[Inert], Any],
        build: Callable[[Inert, Any], Any],
        fetch: Callable[[Any], Any],
    ) -> None:
        self._stream, self._call, self._build, self._fetch = stream, call, build, fetch
        self._stack: list[Any] = []
        self._marks: list[int] = []
        self._memo: dict[int, Any] = {}

    def run(self) -> Any:
        for opcode, argument, _ in pickletools.genops(cast(IO[bytes], self._stream)):
            self._stream.budget.spend(_BYTES_PER_OPCODE)
            has_mark = pickletools.markobject in opcode.stack_before
            count = len(self._stack) - self._marks.pop() if has_mark else _OPERANDS.get(opcode.name)
            operands = [self._stack.pop() for _ in range(count)][::-1] if count else []
            self._step(opcode.name, argument, operands)
            self._check_nesting()
        return self._stack.pop()

    def _check_nesting(self) -> None:
        """Early, by what is still open. Outside any mark, a level holds a few values at most."""
        depth, budget = len(self._marks) or len(self._stack) // 4, self._stream.budget
        if depth > budget.limits.max_depth:
            check_limit(budget.limits, "max_depth", depth, budget.place)

    def _step(self, name: str, argument: Any, operands: list[Any]) -> None:
        stack = self._stack
        match name:
            case "MEMOIZE" | "BINPUT" | "LONG_BINPUT" | "PUT":
                self._memo[len(self._memo) if argument is None else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET" | "GET":
                value = self._memo[argument]
                is_built = isinstance(value, Inert) and value.built is not None
                stack.append(value.built if is_built else value)
            case "MARK":
                self._marks.append(len(stack))
            case "APPEND" | "APPENDS" | "ADDITEMS" if isinstance(stack[-1], list):
                stack[-1] += operands
            case "APPEND" | "APPENDS" | "ADDITEMS":
                _fill(stack[-1], enumerate(operands, len(stack[-1])))
            case "SETITEM" | "SETITEMS":
                _fill(stack[-1], _pairs(operands))
            case "BUILD":
                stack[-1] = self._with_state(stack[-1], operands[0])
            case "PROTO" | "FRAME" | "STOP" | "POP" | "POP_MARK":
                pass
            case _:
                stack.append(self._value(name, argument, operands))

    def _value(self, name: str, argument: Any, operands: list[Any]) -> Any:
        match name:
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3" | "LIST" | "FROZENSET":
                return operands
            case "DICT":
                return _fill({}, _pairs(operands))
            case "GLOBAL" | "STACK_GLOBAL":
                return Inert(".".join(map(_key, operands or argument.split(" "))))
            case "REDUCE" | "NEWOBJ" | "NEWOBJ_EX":
                return self._call(Inert(operands[0].name, operands[1]))
            case "INST" | "OBJ" | "EXT1" | "EXT2" | "EXT4":
                return Inert("object")
            case "BINPERSID":
                return self._fetch(operands[0])
            case "DUP":
                return self._stack[-1]
        if isinstance(argument, str) and len(argument) < _LONGEST_KEY:
            self._stream.budget.words.add(argument)
        if argument is not None:
            return argument
        return _FRESH[name]() if name in _FRESH else _CONSTANTS[name]

    def _with_state(self, target: Any, state: Any) -> Any:
        if not isinstance(target, Inert):
            return target
        if (built := self._build(target, state)) is not None:
            target.built = built
            return built
        if isinstance(state, dict):
            self._stream.budget.spend(len(state) * _BYTES_PER_OPCODE)
            target.update(state)
        return target


def _pairs(operands: list[Any]) -> Iterator[tuple[Any, Any]]:
    return zip(operands[::2], operands[1::2], strict=True)


def _fill(target: Any, pairs: Iterator[tuple[Any, Any]]) -> Any:
    if not isinstance(target, dict):
        raise TypeError(f"it puts items into a {type(target).__name__}")
    for key, value in pairs:
        target[_key(key) or f"key{len(target)}"] = value
    return target


def _key(key: object) -> str:
    """Empty for a container, whose hash or text could take for ever."""
    if isinstance(key, bytes | str):
        key = key[:_LONGEST_KEY]
        return key.decode("latin-1") if isinstance(key, bytes) else key
    return str(key) if isinstance(key, int | float) and abs(key) < 1 << 64 else ""
