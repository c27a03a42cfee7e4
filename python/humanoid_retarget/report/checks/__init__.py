"""`check`: whether a person could move like this. table.py lists the checks."""
