"""Writes docs/pictures/roles.png: the standard rig with the names of its roles.

Run `python docs/pictures/make_roles.py`. It needs the extra `viz`.
"""

from pathlib import Path

from matplotlib.figure import Figure

import humanoid_retarget as hr

INK, BONE, JOINT = "#39465a", "#8c99ad", "#4073cc"
LABEL_OFFSETS_PT = {
    **dict.fromkeys(("hips", "spine0", "spine1", "spine2"), (-45, 0)),
    **dict.fromkeys(("left_upper_leg", "left_lower_leg", "left_foot"), (75, 4)),
    "head": (-45, 22),
    "neck": (-45, 18),
    "left_clavicle": (48, 42),
    "left_upper_arm": (25, -26),
    "left_lower_arm": (0, 22),
    "left_hand": (10, -26),
    "left_index_proximal": (30, 42),
    "left_toe": (75, -4),
}


def main():
    rig = hr.load_rig("standard")
    joints = rig.world(rig.rest)[:, :2]
    figure = Figure((6, 5))
    axes = figure.add_axes((0, 0, 1, 1), aspect="equal")
    axes.axis("off")
    for bone, parent in list(enumerate(rig.parents))[1:]:
        axes.plot(*joints[[parent, bone]].T, color=BONE, linewidth=3, zorder=1)
    sizes = [
        8 if name.endswith(("proximal", "intermediate", "distal")) else 45 for name in rig.names
    ]
    axes.scatter(*joints.T, sizes, JOINT)
    line = {"arrowstyle": "-", "color": INK, "linewidth": 0.5, "shrinkB": 4}
    style = {"color": INK, "ha": "center", "va": "center", "arrowprops": line}
    for role, offset in LABEL_OFFSETS_PT.items():
        axes.annotate(role, joints[rig.index(role)], offset, textcoords="offset points", **style)
    figure.savefig(Path(__file__).with_name("roles.png"), dpi=100, bbox_inches="tight")


if __name__ == "__main__":
    main()
