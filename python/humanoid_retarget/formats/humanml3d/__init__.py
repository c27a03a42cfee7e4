"""HumanML3D .npy files: 22 joint positions, or 263 features, for each frame."""
