"""Judging a result against its source, and showing both."""
