"""Clip.repair: glitches, jitter, a floor that is not level, and skating feet."""
