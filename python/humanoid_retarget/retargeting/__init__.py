"""Puts a clip on another rig."""
