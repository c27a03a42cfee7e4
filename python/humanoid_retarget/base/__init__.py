"""What every layer uses: errors, arrays, axes, quaternions, files and the backend."""
