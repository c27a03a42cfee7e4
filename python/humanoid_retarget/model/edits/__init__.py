"""Edits of a clip on its own rig."""
