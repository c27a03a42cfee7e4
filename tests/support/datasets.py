"""Small datasets made from the built-in walk, and ways to run and disturb their conversion."""

import functools
import json
import os
import subprocess
import sys
import time
from concurrent.futures import Executor, Future
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

import humanoid_retarget as hr
from support.stance import bone_aligned

TARGET = "smpl"
_PACKAGE_PARENT = str(Path(hr.__file__).parents[1])


class Inline(Executor):
    """Runs each task at once, in this process."""

    def submit(self, fn, /, *args, **kwargs):
        future = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


@functools.cache
def _walk():
    return hr.load("standard_body")


def walk(number=0, name=None):
    """A different stretch of the walk for each number."""
    clip = _walk()[30 + number : 60 + number + number % 7]
    clip.name = name
    return clip


def write_walks(folder, *names):
    for number, name in enumerate(names):
        walk(number).save(folder / name)
    return folder


def write_aligned_walk(path, number, scale=1.0):
    """A BVH whose zero pose is no body, and whose root offset differs from file to file."""
    skeleton, local = bone_aligned(walk(number * 9), roll="random")
    lines, channels = ["HIERARCHY"], "Zrotation Yrotation Xrotation"

    def add(bone):
        offset = skeleton.rest[bone, :3] * scale if bone else [number, 1, 0]
        lines.append(f"{'JOINT' if bone else 'ROOT'} {skeleton.names[bone]} {{")
        lines.append("OFFSET {:.6f} {:.6f} {:.6f}".format(*offset))
        lines.append(f"CHANNELS {'3' if bone else '6 Xposition Yposition Zposition'} {channels}")
        for child in skeleton.children[bone]:
            add(child)
        if not skeleton.children[bone]:
            lines.append("End Site {{\nOFFSET {} {} {}\n}}".format(*skeleton.tips[bone] * scale))
        lines.append("}")

    add(0)
    turns = Rotation.from_quat(local[:, skeleton.order, 3:].reshape(-1, 4))
    angles = turns.as_euler("ZYX", degrees=True).reshape(len(local), -1)
    lines += ["MOTION", f"Frames: {len(local)}", "Frame Time: 0.0333333"]
    path.parent.mkdir(parents=True, exist_ok=True)
    values = np.hstack([local[:, 0, :3] * scale, angles])
    np.savetxt(path, values, "%.5f", header="\n".join(lines), comments="")


def many_walks(folder, count):
    """Every fourth needs its reference inferred."""
    for number in range(count):
        path = folder / f"s{number % 3}/{number:03}.bvh"
        write_aligned_walk(path, number // 4) if number % 4 == 1 else walk(number).save(path)
    return folder


def convert(sources, output, target=TARGET, **options):
    return hr.convert_dataset(
        sources, target, output, **{"executor": Inline(), "progress": False, **options}
    )


def rows(output):
    return [json.loads(line) for line in (output / "manifest.jsonl").read_text().splitlines()]


def outputs(output):
    return [row["output"] for row in rows(output)]


def files(folder):
    """Each file's bytes, hidden ones included, but for the ledgers, which follow a run's course."""
    paths = sorted(
        p for p in folder.rglob("*") if p.is_file() and p.name not in ("written", "begun")
    )
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def stamps(folder):
    """Changes whenever a file is written again, even with the same bytes."""
    status = {name: (folder / name).stat() for name in files(folder)}
    return {name: (each.st_ino, each.st_mtime_ns) for name, each in status.items()}


def rewritten(folder, before):
    return sorted(name for name, stamp in stamps(folder).items() if before.get(name) != stamp)


def poses(path):
    with np.load(path) as archive:
        return archive["poses"]


def hook_environment(folder, body):
    """Makes every new interpreter run `body` on each audit event, as `event` and `args`."""
    folder.mkdir(exist_ok=True)
    lines = ["import errno, os, signal, sys, time", "def hook(event, args):"]
    lines += [f"    {line}" for line in body.strip().splitlines()]
    (folder / "sitecustomize.py").write_text("\n".join([*lines, "sys.addaudithook(hook)"]))
    return {"PYTHONPATH": os.pathsep.join([str(folder), _PACKAGE_PARENT])}


def start(*words, environment=(), **settings):
    """The command, as a process of its own."""
    return subprocess.Popen(
        [sys.executable, "-m", "humanoid_retarget", *map(str, words)],
        env={**os.environ, "PYTHONPATH": _PACKAGE_PARENT, **dict(environment)},
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings},
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)
