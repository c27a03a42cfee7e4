"""FBX, read by ufbx in a child process."""
