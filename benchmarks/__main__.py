"""Runs every benchmark module, or the named ones, and prints one Markdown table."""

import argparse
import importlib
import os
import pkgutil
import platform
from pathlib import Path

import numpy as np

from humanoid_retarget import _core
from humanoid_retarget.base import backend

from .timing import Row


def _areas() -> list[str]:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = {
        name: importlib.import_module(f"benchmarks.{name}") for name in names if name[0] != "_"
    }
    return [name for name, module in modules.items() if hasattr(module, "run")]


def _line(row: Row) -> str:
    bounds = [("at most", row.at_most), ("at least", row.at_least)]
    goal = ", ".join(f"{words} {bound:.3g}" for words, bound in bounds if bound is not None)
    figure = "did not run" if row.ratio is None else f"{row.ratio:.3g}"
    cells = [row.work, figure, row.baseline, goal + ("" if row.met else ": MISSED"), row.note]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    areas = _areas()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"any of: {', '.join(areas)}")
    chosen = parser.parse_args().areas or areas
    if unknown := set(chosen) - set(areas):
        parser.error(f"unknown areas {sorted(unknown)}; use any of: {', '.join(areas)}")
    kernel = next(name for name, number in _core.BACKENDS.items() if number == backend.active)
    print(f"{platform.machine()}, {os.cpu_count()} cores, {kernel} kernels,", end=" ")
    print(f"Python {platform.python_version()}, NumPy {np.__version__}\n")
    print("| Work | Ratio | To | Goal | Note |\n|---|---|---|---|---|")
    for area in chosen:
        for row in importlib.import_module(f"benchmarks.{area}").run():
            print(_line(row), flush=True)


if __name__ == "__main__":
    main()
