"""Pickled data, read without running or importing anything that a file names."""
