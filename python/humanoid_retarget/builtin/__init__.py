"""The rigs that need no file, by name."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import cast

from ..formats.contents import Contents
from ..formats.options import LoadOptions


def _contents(module: str, name: str, options: LoadOptions) -> Contents:
    provider = importlib.import_module(module, __name__)
    return cast(Contents, provider.builtin_contents(name, options))


BUILTINS: dict[str, Callable[[LoadOptions], Contents]] = {
    name: partial(_contents, module, name)
    for module, names in {
        ".walk": ("standard", "standard_body"),
        "..formats.smpl.body": ("smpl", "smplh", "smplx"),
    }.items()
    for name in names
}
