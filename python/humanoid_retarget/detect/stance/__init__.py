"""The axes, the unit and the reference pose."""
