"""Keeps the names in users' files from steering a terminal."""

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _CONTROLS if chr(code) not in "\n\t"}


def printable(text: str) -> str:
    """With control codes, and bytes that were no text, spelt out as in a Python string."""
    return text.translate(_ESCAPES).encode(errors="backslashreplace").decode()
