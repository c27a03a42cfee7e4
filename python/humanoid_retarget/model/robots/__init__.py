"""Robots as rigs: their joint angles, their volumes, and the human that stands in for each."""
