"""Rig and Clip, and what is done to one clip."""
