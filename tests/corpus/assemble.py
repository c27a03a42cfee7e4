"""Check a folder of real files against origins.json, and download those that it lacks."""

import argparse
import hashlib
import json
import sys
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

ORIGINS = Path(__file__).with_name("origins.json")
HOST = "https://github.com"


def public_files():
    """Each name with its SHA-256 and its address."""
    return {
        name: (
            file["sha256"],
            f"{HOST}/{origin['repository']}/raw/{origin['commit']}/{quote(file['path'])}",
        )
        for origin in json.loads(ORIGINS.read_text("utf-8"))
        if "repository" in origin
        for name, file in origin["files"].items()
    }


def matches(data, sha256):
    return hashlib.sha256(data).hexdigest() == sha256


def fault_of(path, sha256, address, download):
    """What is wrong with the file, or None. One that exists is never replaced."""
    if path.exists():
        return None if matches(path.read_bytes(), sha256) else f"differs from {address}"
    if not download:
        return f"is missing: pass --download, or get {address}"
    try:
        with urlopen(address, timeout=60) as response:
            data = response.read()
    except OSError as error:
        return f"could not be downloaded from {address}: {error}"
    if not matches(data, sha256):
        return f"was not saved, because {address} now holds something else"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return None


def assemble(folder, files, download=False):
    """Prints each fault, and returns their number."""
    faults = 0
    for name, (sha256, address) in files.items():
        if fault := fault_of(folder / name, sha256, address, download):
            print(folder / name, fault)
            faults += 1
    print(f"{len(files) - faults} of {len(files)} files are right.")
    return faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds corpus/ and cases/")
    parser.add_argument("--download", action="store_true", help="read the licences first")
    args = parser.parse_args()
    sys.exit(assemble(args.folder, public_files(), args.download) > 0)
