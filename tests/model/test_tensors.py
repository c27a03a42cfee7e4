import json
import multiprocessing
import runpy
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

import humanoid_retarget as hr
from support.corpus import ROOT
from support.memory import peak_bytes
from support.ml import walk

EXAMPLE = ROOT / "examples" / "dataloader.py"


@pytest.fixture(scope="module")
def retargeter():
    return hr.Retargeter("smpl", "standard")


@pytest.fixture
def poses():
    return np.resize(walk().poses, (4000, 24, 7))


@pytest.mark.parametrize(
    "view",
    [
        lambda tensor: tensor,
        lambda tensor: tensor.double(),
        lambda tensor: tensor[::2],
        lambda tensor: tensor.reshape(40, 100, 24, 7).transpose(0, 1),
        lambda tensor: tensor.permute(2, 1, 0).contiguous().permute(2, 1, 0),
        lambda tensor: tensor[:1].expand(4000, 24, 7),
    ],
)
def test_tensors_are_read_and_filled_in_place(torch, retargeter, poses, view):
    tensor = view(torch.from_numpy(poses))
    expected = retargeter.solve(tensor.numpy())
    out = torch.empty(expected.shape)
    assert retargeter.solve(tensor, out=out) is out
    np.testing.assert_array_equal(out.numpy(), expected)
    retargeter.solve(tensor, out=out)  # the first call may import
    assert peak_bytes(lambda: retargeter.solve(tensor, out=out)) < poses.nbytes / 20


def test_tensors_serve_wherever_arrays_do(torch, poses):
    clip, tensor = walk(), torch.from_numpy(poses)
    assert np.shares_memory(hr.Clip(clip.rig, tensor, 30).poses, poses)
    sixes = hr.as_rotations(tensor, "6d_rows")
    np.testing.assert_array_equal(sixes, hr.as_rotations(poses, "6d_rows"))
    assert hr.from_rotations(torch.from_numpy(sixes).half(), "6d_rows").dtype == np.float32
    joints = clip.world()[..., :3]
    fits = [hr.from_positions(x, layout="smpl", fps=30) for x in (joints, torch.from_numpy(joints))]
    np.testing.assert_array_equal(fits[0].poses, fits[1].poses)


def test_gradient_tracking_names_detach(torch, retargeter, poses):
    with pytest.raises(hr.PoseError, match=r"detach\(\)"):
        retargeter.solve(torch.from_numpy(poses).requires_grad_())
    out = torch.empty(4000, len(retargeter.target.names), 7, requires_grad=True)
    with pytest.raises(hr.PoseError, match=r"out.*detach\(\)"):
        retargeter.solve(poses, out=out)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "int64"])
def test_other_dtypes_name_float32(torch, retargeter, poses, dtype):
    with pytest.raises(hr.PoseError, match="float32"):
        retargeter.solve(torch.from_numpy(poses).to(getattr(torch, dtype)))


class CudaTensor:
    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, **_):
        raise AssertionError("device memory must not be touched")


def test_a_gpu_tensor_names_cpu(retargeter, poses):
    for call in (
        lambda: retargeter.solve(CudaTensor()),
        lambda: retargeter.solve(poses, out=CudaTensor()),
        lambda: hr.from_positions(CudaTensor(), layout="smpl", fps=20),
        lambda: hr.from_rotations(CudaTensor(), "wxyz"),
    ):
        with pytest.raises(hr.PoseError, match=r"GPU.*\.cpu\(\)"):
            call()


@pytest.mark.external
@pytest.mark.skipif(not find_spec("jax"), reason="JAX is optional")
def test_jax_arrays_are_read_in_place_and_never_written():
    # In its own process, because JAX's threads make every later fork unsafe.
    script = """
import jax.numpy as jnp, numpy as np, pytest, humanoid_retarget as hr
clip = hr.load("standard")
retargeter, array = hr.Retargeter(clip.rig, "smpl"), jnp.asarray(clip.poses)
assert np.array_equal(retargeter.solve(array), retargeter.solve(clip.poses))
assert hr.Clip(clip.rig, array, 30).poses.ctypes.data == array.unsafe_buffer_pointer()
with pytest.raises(hr.PoseError):
    retargeter.solve(array, out=jnp.zeros((len(clip), 24, 7)))
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.external
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_the_dataloader_example(torch, method, tmp_path):
    walk("smplx").save(tmp_path / "in" / "walk.npz", format="amass")
    hr.load("standard")[100:].save(tmp_path / "in" / "turn.bvh")
    command = [sys.executable, EXAMPLE, "in", "--start-method", method]
    subprocess.run(command, check=True, timeout=300, cwd=tmp_path)
    example, folder = runpy.run_path(str(EXAMPLE)), tmp_path / "training_set"
    rows = [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]
    for part in example["split"](rows):
        assert [row["mirrored"] for row in part] == [False, True]
        assert part[0]["source"] == part[1]["source"]
    windows = torch.stack(list(example["Windows"](folder, rows)))
    assert windows.mean((0, 1)).abs().max() < 0.3
    held_out = hr.load(folder / part[0]["output"])[:32].centered()
    sample = hr.load(tmp_path / "sample.glb")
    assert hr.evaluate(held_out, sample).direction_error["left_lower_leg"].mean() < 10
