"""The SMPL family: its skeletons, AMASS .npz files and .smpl files."""
