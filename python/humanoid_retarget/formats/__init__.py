"""Reading and writing files. A format is one module and one entry in registry.py."""
