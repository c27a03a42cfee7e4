"""Which bone has which role: by family, by names or by shape."""
