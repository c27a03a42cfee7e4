"""What the bodies and joints of a robot mean."""
