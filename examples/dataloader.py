"""From a folder of any motion files to normalised windows in a DataLoader, and back to a character.

python examples/dataloader.py data/ --character hero.glb

With no sources, it uses pieces of the built-in walk.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

import humanoid_retarget as hr

FPS = 30
WINDOW = 32  # frames
RIG = "smpl"


class Windows(Dataset):
    """Each item is (WINDOW, width): the normalised "relative" features of a stretch of one clip."""

    def __init__(self, folder, rows):
        self.mean, self.std = np.load(folder / "mean.npy"), np.load(folder / "std.npy")
        self.windows = [
            (folder / row["output"], start)
            for row in rows
            for start in range(0, row["frames"] - WINDOW + 1, WINDOW // 2)
        ]

    def __len__(self):
        return len(self.windows)

    def __getitem__(self, index):
        path, start = self.windows[index]
        features = hr.as_features(hr.load(path)[start : start + WINDOW], "relative")
        return torch.from_numpy((features - self.mean) / self.std)


def split(rows):
    """Holds out every tenth source file, so that a clip and its mirror image stay together."""
    held_out = set(sorted({row["hash"] for row in rows})[1::10])
    training = [row for row in rows if row["hash"] not in held_out]
    return training, [row for row in rows if row["hash"] in held_out]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sources", nargs="*", help="folders, globs or files")
    parser.add_argument("--output", type=Path, default=Path("training_set"))
    parser.add_argument("--character", default="standard", help="the rig that plays the sample")
    parser.add_argument("--start-method", choices=["fork", "spawn", "forkserver"])
    args = parser.parse_args()
    if not args.sources:
        args.sources = ["example_motion"]
        for start in (0, 80, 160):
            hr.load("standard")[start : start + 80].save(f"example_motion/walk_{start}.bvh")

    summary = hr.convert_dataset(
        args.sources,
        RIG,
        args.output,
        fps=FPS,
        mirror=True,
        min_frames=WINDOW,
        statistics="relative",
    )
    rows = [row for row in summary.rows() if row["status"] == "ok"]
    training, validation = (Windows(args.output, part) for part in split(rows))
    print(f"{len(training)} windows for training, and {len(validation)} for validation")

    width = len(training.mean)
    model = torch.nn.Linear(width, width)  # predicts the change to the next frame
    torch.nn.init.zeros_(model.weight)
    torch.nn.init.zeros_(model.bias)
    loader = DataLoader(
        training,
        batch_size=4,
        shuffle=True,
        num_workers=2,
        multiprocessing_context=args.start_method,
    )
    for batch in loader:
        loss = torch.nn.functional.mse_loss(batch[:, :-1] + model(batch[:, :-1]), batch[:, 1:])
        model.zero_grad()
        loss.backward()
        with torch.no_grad():
            for weights in model.parameters():
                weights -= 0.1 * weights.grad
        print(f"batch {tuple(batch.shape)}, loss {loss.item():.4f}")

    window = (validation or training)[0]
    predicted = (window + model(window)).detach()
    clip = hr.from_features(
        predicted, "relative", rig=hr.load_rig(RIG), fps=FPS, mean=training.mean, std=training.std
    )
    hr.retarget(clip, args.character).save("sample.glb")
    print("Wrote sample.glb")


if __name__ == "__main__":
    main()
