"""What a skeleton means: its roles, axes, unit and reference pose."""
