"""The flesh of a rig: fitted to its skin, or else guessed from human proportions."""
