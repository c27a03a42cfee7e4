"""What is public stays as it is. A new name, argument or flag adds a line to the pinned list."""

import argparse
import importlib
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import humanoid_retarget as hr
from humanoid_retarget.cli import COMMANDS

PINNED = Path(__file__).with_name("public_interface.txt")


def arguments(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind is parameter.VAR_KEYWORD:
            options = inspect.get_annotations(function, eval_str=True, locals=_option_types())[
                parameter.name
            ]
            yield from (f"{name}(*, {key}=)" for key in options.__args__[0].__annotations__)
        elif parameter.name != "self":
            where = "*" if parameter.kind is parameter.KEYWORD_ONLY else place
            default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
            yield f"{name}({where}, {parameter.name}{default})"


def _option_types():
    return vars(importlib.import_module("humanoid_retarget.formats.options"))


def members(name, instance):
    for member in filter(lambda member: member[0] != "_", dir(instance)):
        yield f"{name}.{member}"
        if inspect.ismethod(getattr(instance, member)):
            yield from arguments(f"{name}.{member}", getattr(instance, member))


def interface(folder):
    for name in hr.__all__:
        value = getattr(hr, name)
        yield name
        if inspect.isclass(value) and issubclass(value, BaseException):
            yield f"{name} is a {value.__base__.__name__}"
        elif callable(value) and value is not hr.Report:
            yield from arguments(name, value)
    yield from (f"ROLES[{number}] is {role}" for number, role in enumerate(hr.ROLES))

    clip = hr.load("standard_body")
    hovering = hr.Clip(clip.rig, clip.poses.copy(), clip.fps)
    hovering.poses[:, 0, 1] += 0.3
    report = hr.evaluate(clip, hovering)
    (folder / "empty.bvh").touch()
    summary = hr.convert_dataset(
        folder / "empty.bvh", "smpl", folder / "out", jobs=1, progress=False
    )
    for instance in (
        clip,
        clip.rig,
        hr.Retargeter(clip.rig, clip.rig),
        report,
        hr.check(clip),
        hr.view(clip),
        summary,
    ):
        yield from members(type(instance).__name__, instance)
    yield from members("finding", report.findings[0])
    yield from members("failure", summary.failed[0])

    for command in COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        importlib.import_module(f"humanoid_retarget.cli.{command}").add_arguments(parser)
        yield from (f"{command} {flag}" for flag in parser._option_string_actions)


def test_the_interface_is_the_pinned_one(tmp_path):
    found, pinned = set(interface(tmp_path)), set(PINNED.read_text().splitlines())
    assert sorted(pinned - found) == [], "released programs rely on these"
    assert sorted(found - pinned) == [], f"add these to {PINNED.name} if they are to stay for good"


@pytest.mark.external
def test_importing_needs_numpy_alone():
    script = (
        "import sys, numpy; before = set(sys.modules); import humanoid_retarget;"
        "new = {name.split('.')[0] for name in set(sys.modules) - before};"
        "print(*new - sys.stdlib_module_names)"
    )
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(imported) - {"numpy"} == {"humanoid_retarget"}
