"""Rigs that need no file, and motion that comes as positions or features."""
