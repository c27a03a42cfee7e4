import hashlib

import pytest

from corpus.assemble import assemble, matches, public_files
from support.corpus import cases, corpus


@pytest.mark.parametrize(("prefix", "files"), [("corpus/", corpus), ("cases/", cases)])
def test_the_real_files_are_the_listed_ones(prefix, files):
    listed = {name: file for name, file in public_files().items() if name.startswith(prefix)}
    assert listed
    for name, (sha256, _) in listed.items():
        assert matches(files.file(name.removeprefix(prefix)).read_bytes(), sha256), name


def test_only_right_files_are_saved_and_none_is_replaced(tmp_path, capsys):
    origin, folder = tmp_path / "a walk.bvh", tmp_path / "real"
    origin.write_bytes(b"walk")
    sha256 = hashlib.sha256(b"walk").hexdigest()
    files = {
        "bvh/right": (sha256, origin.as_uri()),
        "bvh/changed": ("0" * 64, origin.as_uri()),
        "bvh/gone": (sha256, (tmp_path / "gone").as_uri()),
    }
    assert assemble(folder, files) == 3
    assert not folder.exists()
    assert assemble(folder, files, download=True) == 2
    assert [path.read_bytes() for path in folder.glob("bvh/*")] == [b"walk"]

    (folder / "bvh/right").write_bytes(b"edited")
    assert assemble(folder, files, download=True) == 3
    assert (folder / "bvh/right").read_bytes() == b"edited"
    assert "right differs from" in capsys.readouterr().out
