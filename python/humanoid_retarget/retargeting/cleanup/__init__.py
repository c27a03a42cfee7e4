"""The passes that run after the solver, on a whole clip."""
