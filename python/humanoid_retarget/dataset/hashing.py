"""Content hashes. XXH3 runs at the speed of memory, where SHA-256 would rival the parser."""

from contextlib import suppress

import xxhash

from ..base.files import PathLike

_PREFIX = "xxh128:"
_CHUNK_BYTES = 1 << 18  # stays in the cache


def hash_bytes(data: bytes | memoryview) -> str:
    return _PREFIX + xxhash.xxh3_128_hexdigest(data)


def hash_file(path: PathLike) -> str | None:
    """None for what cannot be read."""
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        state = xxhash.xxh3_128()
        while chunk := file.read(_CHUNK_BYTES):
            state.update(chunk)
        return _PREFIX + state.hexdigest()
    return None
