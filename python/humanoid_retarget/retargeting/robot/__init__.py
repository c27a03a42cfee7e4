"""The stage that puts the motion of a robot's stand-in onto its joints."""
