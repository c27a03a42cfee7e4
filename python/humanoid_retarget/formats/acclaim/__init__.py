"""Acclaim's pair of formats: a skeleton in an .asf file, and its motion in an .amc file."""
