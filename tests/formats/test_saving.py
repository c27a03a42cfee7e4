import errno
import os
import signal

import numpy as np
import pytest

import humanoid_retarget as hr


@pytest.fixture
def clip():
    walk = hr.load("standard_body")
    return hr.Clip(walk.rig, walk.poses.astype(np.float64), walk.fps)


@pytest.fixture(params=[".bvh", ".npz"])
def old(request, tmp_path):
    path = tmp_path / f"old{request.param}"
    path.write_text("precious")
    return path


def assert_untouched(old):
    assert (list(old.parent.iterdir()), old.read_text()) == ([old], "precious")


@pytest.mark.parametrize(
    ("part", "value"), [(0, np.nan), (2, 1e300), (5, -np.inf), (slice(3, 7), 0)]
)
@pytest.mark.parametrize("frame", [0, -1])
def test_a_bad_pose_is_refused_by_frame_and_bone(clip, old, backend, part, value, frame):
    clip.poses[frame, -1, part] = value
    with pytest.raises(
        hr.PoseError, match=f"Frame {frame % len(clip)}, bone '{clip.rig.names[-1]}'"
    ):
        clip.save(old)
    assert_untouched(old)


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_write_that_fails_midway_leaves_the_old_file_whole(clip, old):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(OSError, match=old.name) as caught:
            clip.save(old)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert caught.value.errno == errno.EFBIG
    assert_untouched(old)


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_a_link_and_the_permissions_survive(clip, old):
    old.chmod(0o640)
    link = old.with_stem("link")
    link.symlink_to(old.name)
    clip.save(link)
    assert (link.is_symlink(), old.stat().st_mode & 0o777) == (True, 0o640)
    assert len(hr.load(old)) == len(clip)


def test_a_missing_folder_is_made_and_a_folder_is_not_replaced(clip, tmp_path):
    clip.save(tmp_path / "a.bvh" / "b" / "clip.bvh")
    assert len(hr.load(tmp_path / "a.bvh" / "b" / "clip.bvh")) == len(clip)
    with pytest.raises(hr.FormatError, match="is a folder"):
        clip.save(tmp_path / "a.bvh")


def test_format_overrides_the_suffix(clip, tmp_path):
    clip.save(tmp_path / "clip.txt", format="BVH")
    assert (tmp_path / "clip.txt").read_text().startswith("HIERARCHY")


def test_wrong_requests_say_what_would_work(clip, old):
    with pytest.raises(hr.FormatError, match=r"AMC can be read, but not written. Save as \.glb"):
        clip.save(old.with_suffix(".amc"))
    with pytest.raises(hr.FormatError, match="Did you mean 'bvh'"):
        clip.save(old, format="bhv")
    with pytest.raises(hr.FormatError, match="holds one clip, but 2"):
        hr.save_clips([clip, clip], old)
    with pytest.raises(hr.RetargetError, match="rig differs"):
        hr.save_clips([clip, hr.load("standard")], old.with_suffix(".glb"))
    with pytest.raises(hr.RetargetError, match="no clip"):
        hr.save_clips([], old)
    with pytest.raises(TypeError, match="'fps'"):
        clip.save(old, fps=30)
    assert_untouched(old)
