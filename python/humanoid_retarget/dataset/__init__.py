"""Converts folders of clips: finds the inputs, spreads the work, and keeps the manifest."""
