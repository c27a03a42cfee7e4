"""Hierarchies, roles, bone names and landmarks."""
