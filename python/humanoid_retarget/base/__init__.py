"""What every layer uses: errors, arrays, axes, quaternions, geometry, files and the backend."""
