"""FBX: read by ufbx in a child process, and written record by record."""
