"""Descriptions of robots, and files of their motion."""
