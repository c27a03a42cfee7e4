"""The bytes of a pickle, and what reading them may cost."""

import bz2
import gzip
import io
import lzma
import time
import zlib
from typing import IO, Any, cast

from ...base.limits import Limits, check_limit, over_limit

_CHUNK_BYTES = 1 << 22
_LONGEST_LINE = 1 << 20


class Budget:
    """Shared by a pickle and all that are nested in it."""

    def __init__(self, limits: Limits, place: object) -> None:
        self.limits, self.place = limits, place
        self.words: set[str] = set()  # the strings met so far, which hint at what a file is
        self._spent = self._reserved = 0
        self._deadline = time.monotonic() + limits.max_seconds

    def check(self, size: int) -> None:
        if size > self.limits.max_bytes:
            check_limit(self.limits, "max_bytes", min(size, 1 << 80), self.place)

    def reserve(self, size: int) -> None:
        """For bytes that are spent later, when they are read."""
        self._reserved += size
        self.check(self._reserved)

    def spend(self, size: int) -> None:
        self._spent += size
        self.check(self._spent)
        if time.monotonic() > self._deadline:
            problem = f"takes over {self.limits.max_seconds:g} seconds to read"
            raise over_limit("max_seconds", problem, self.place)


class Stream:
    """Never allocates much more than the file turns out to hold, whatever a length claims."""

    def __init__(self, file: IO[bytes], budget: Budget) -> None:
        self._file, self.budget = file, budget

    def read(self, size: int) -> bytes:
        self.budget.spend(size)
        chunks = []
        while size > 0:
            if not (chunk := self._file.read(min(size, _CHUNK_BYTES))):
                raise EOFError("it ends too early")
            chunks.append(chunk)
            size -= len(chunk)
        return b"".join(chunks)

    def readline(self) -> bytes:
        line = self._file.readline(_LONGEST_LINE)
        self.budget.spend(len(line))
        return line


class _Zlib(io.RawIOBase):
    """joblib's default compression, for which the standard library has no file class."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._inflater = file, zlib.decompressobj()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._inflater.eof:
            packed = self._inflater.unconsumed_tail or self._file.read(io.DEFAULT_BUFFER_SIZE)
            if (data := self._inflater.decompress(packed, len(buffer))) or not packed:
                buffer[: len(data)] = data
                return len(data)
        return 0


DECOMPRESSORS: dict[bytes, Any] = {
    b"\x78": lambda file: io.BufferedReader(_Zlib(file)),
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x5d\x00\x00": lzma.open,
}


def decompressed(file: IO[bytes], head: bytes) -> IO[bytes]:
    """`head` is how the file begins."""
    for signature, opener in DECOMPRESSORS.items():
        if head.startswith(signature):
            return cast(IO[bytes], opener(file))
    return file
