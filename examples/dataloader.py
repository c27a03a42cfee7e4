"""Trains on motion from any rigs, retargeted onto SMPL inside PyTorch's DataLoader workers.

python examples/dataloader.py walk.bvh dance.glb 01_01_poses.npz

With no files, it uses a built-in walk.
"""

import argparse

import torch
from torch.utils.data import DataLoader, Dataset

import humanoid_retarget as hr

FPS = 30
WINDOW = 32  # frames


class Windows(Dataset):
    """Each item is (WINDOW, bones, 6): the target's local rotations, as PyTorch3D's 6D."""

    def __init__(self, sources, target):
        self.clips = [hr.load(source).resample(FPS) for source in sources]
        # Rigs compare by value, so clips of one skeleton share a Retargeter.
        rigs = {clip.rig for clip in self.clips}
        self.retargeters = {rig: hr.Retargeter(rig, target) for rig in rigs}
        self.windows = [
            (clip, start)
            for clip in self.clips
            for start in range(0, len(clip) - WINDOW + 1, WINDOW // 2)
        ]

    def __len__(self):
        return len(self.windows)

    def __getitem__(self, index):
        clip, start = self.windows[index]
        # The workers already fill the cores, so each solves on one thread.
        poses = self.retargeters[clip.rig].solve(clip.poses[start : start + WINDOW], threads=1)
        return torch.from_numpy(hr.as_rotations(poses, "6d_rows"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sources", nargs="*", default=["standard"])
    parser.add_argument("--start-method", choices=["fork", "spawn", "forkserver"])
    parser.add_argument("--save", help="write the rotations of every window to this .pt file")
    args = parser.parse_args()

    target = hr.load_rig("smpl")
    loader = DataLoader(
        Windows(args.sources, target),
        batch_size=4,
        num_workers=2,
        multiprocessing_context=args.start_method,
    )
    width = len(target.names) * 6
    model = torch.nn.Linear(width, width)  # predicts the next frame
    seen = []
    for rotations in loader:
        frames = rotations.flatten(2)
        loss = torch.nn.functional.mse_loss(model(frames[:, :-1]), frames[:, 1:])
        model.zero_grad()
        loss.backward()
        with torch.no_grad():
            for weights in model.parameters():
                weights -= weights.grad
        print(f"batch {tuple(rotations.shape)}, loss {loss.item():.4f}")
        if args.save:
            seen.append(rotations)
    if args.save:
        torch.save(torch.cat(seen), args.save)


if __name__ == "__main__":
    main()
