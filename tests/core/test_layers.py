"""The layers of the C core."""

import re
import subprocess
from pathlib import Path

import pytest

CSRC = Path(__file__).parents[2] / "csrc"
FOLDERS = sorted(folder.name for folder in CSRC.iterdir() if folder.name != "python")


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_includes_only_math_and_skeleton(folder):
    allowed = {"math"} if folder == "math" else {"math", "skeleton", folder}
    text = "".join(path.read_text() for path in (CSRC / folder).glob("*.[ch]"))
    included = {path.split("/")[0] for path in re.findall(r'#include "(.+)"', text)}
    assert folder in included
    assert included <= allowed
    assert not re.search(r"#include <(Python|numpy)", text)


def test_all_headers_compile_together():
    headers = [path for folder in FOLDERS for path in sorted((CSRC / folder).glob("*.h"))]
    source = "".join(f'#include "{path}"\n' for path in headers)
    command = ["cc", "-std=c11", "-Werror", "-fsyntax-only", f"-I{CSRC}", "-xc", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
