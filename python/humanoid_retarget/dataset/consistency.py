"""Tells when a folder's clips do not belong together, or its statistics not to its clips."""

import json
import os
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress

import xxhash

from ..base.errors import warn
from ..version import VERSION
from .folder import DEVIATION, MEAN, STATE, write_if_changed
from .hashing import hash_file
from .job import Job
from .manifest import Manifest

_PER_SOURCE = {"load", "trim_calibration"}  # options that suit each source in its own way


def warn_of_a_mix(job: Job, manifest: Manifest) -> None:
    others, options, releases = 0, set[str](), Counter[str]()
    for row in manifest.rows():
        if row["status"] != "ok":
            continue
        if row.get("version") != VERSION:
            releases[str(row.get("version"))] += 1
        if differing := job.changes_since(row) - _PER_SOURCE:
            others += 1
            options |= differing
    if others:
        warn(
            f"the manifest mixes this run's clips with {others:,} that were made with another "
            f"{' and '.join(sorted(options))}. Convert their sources again with these options, "
            "or give each kind a folder of its own.",
            place=job.output,
        )
    if releases:
        warn(
            f"{releases.total():,} clips were made by release {', '.join(sorted(releases))}, and "
            f"were kept. This is {VERSION}, whose results may differ. To redo them, delete them "
            "and convert again.",
            place=job.output,
        )


@contextmanager
def guarding_statistics(
    manifest: Manifest, rewrites: bool, inputs: Container[str]
) -> Iterator[None]:
    """Around a run. Statistics count as those of the clips that are there, unless a note differs.

    The note outlasts a run that is interrupted, or that leaves a user's own statistics alone.
    """
    path, found = manifest.output / STATE / "statistics", _state(manifest)
    known = found if manifest.path.exists() else {}
    with suppress(OSError, ValueError, TypeError):
        known = dict(json.loads(path.read_bytes()))
    names = [name for name in (MEAN, DEVIATION) if found[name]]
    ours = [name for name in names if found[name] == known.get(name)]
    foreign = [name for name in names if name not in ours]
    if rewrites:
        _set_aside(manifest, foreign, "they are not this folder's own, and would be overwritten")
    if names:
        write_if_changed(path, json.dumps(known).encode())
    yield
    if not rewrites and ours and known.get("clips") != _state(manifest)["clips"]:
        stale = [name for name in ours if os.path.realpath(manifest.output / name) not in inputs]
        _set_aside(manifest, stale, "the clips have changed. Pass statistics= to renew them")
    if rewrites or not foreign:
        path.unlink(missing_ok=True)


def _state(manifest: Manifest) -> dict[str, str | None]:
    files = {name: hash_file(manifest.output / name) for name in (MEAN, DEVIATION)}
    rows = manifest.rows() if any(files.values()) else ()
    hashes = (ascii(row.get("output_hash")).encode() for row in rows if row["output"])
    clips = sum(map(xxhash.xxh3_64_intdigest, hashes))
    return files | {"clips": str(clips)}


def _set_aside(manifest: Manifest, names: list[str], why: str) -> None:
    for name in names:
        mark = str(hash_file(manifest.output / name))[-8:]
        os.replace(manifest.output / name, manifest.output / STATE / f"{name}.{mark}")
    if names:
        warn(
            f"moved {' and '.join(names)} into {STATE}: {why}.",
            place=manifest.output,
            keywords=["statistics"],
        )
