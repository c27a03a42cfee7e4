"""Edits of a clip on its own rig. Clip imports them on first use."""
