"""The unit of length, from the size of the body."""

# Metres along the bones from the ankles to the head joint: about 87% of a person's height.
_ADULT = 1.5
_HUMAN = (0.95, 1.95)
_CHARACTER = (0.6, 2.6)  # metres and centimetres are so common that children and giants get them
_STANDARD_UNITS = {
    1.0: ("metres", _CHARACTER),
    0.01: ("centimetres", (0.78, 2.6)),
    0.001: ("millimetres", _HUMAN),
    0.0254: ("inches", _HUMAN),
    0.1: ("decimetres", _HUMAN),
    0.3048: ("feet", _HUMAN),
}


def find_unit(size: float, family_unit: float | None) -> tuple[float, str]:
    """Metres per unit for a body of this size, and Provenance.unit."""
    if family_unit and _HUMAN[0] <= size * family_unit <= _HUMAN[1]:
        return family_unit, "family"
    for unit, (_, (least, most)) in _STANDARD_UNITS.items():
        if least <= size * unit <= most:
            return unit, "standard"
    return float(f"{_ADULT / size:.2g}"), "estimate"


def unit_name(meters_per_unit: float) -> str | None:
    unit = _STANDARD_UNITS.get(float(f"{meters_per_unit:.6g}"))
    return unit[0] if unit else None
