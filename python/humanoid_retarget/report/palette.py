"""The colours of errors, shared by the viewer and the plots."""

from .assessment import MEASURES

# Evenly spaced from no error to full scale; each gets darker, so it reads without hue too.
HEAT = ("#eef2f6", "#fcd34d", "#f0712c", "#b3122e")
BONE = ("#2f7fb8", "#e9b31c", *HEAT[2:])
FULL_SCALE = [30.0 if measure.unit == "°" else 0.3 for measure in MEASURES]
