"""The project's own .npz: a whole clip with its whole rig. docs/formats.md lists the arrays."""
