"""The keys under which people store SMPL parameters. The first that a file has is read."""

from collections.abc import Container, Mapping
from types import MappingProxyType
from typing import NamedTuple

RATE = ("mocap_framerate", "mocap_frame_rate", "frame_rate", "framerate", "fps")
# WHAM has a world's keys beside the camera's, and EDGE keeps joint positions in "full_pose".
WHOLE = ("pose_world", "smpl_poses", "poses", "fullpose", "full_pose", "pose")
BODY = ("pose_body", "body_pose", "poses_body")
ROOT = ("root_orient", "global_orient", "poses_root_world")
TRAVEL = ("trans_world", "smpl_trans", "trans", "transl", "translation", "root_trans", "Th")
PELVIS = "pelvis_position"  # in place of the travel, which is this less the rest pelvis
TRAVEL_DIVISOR = "smpl_scaling"
# EasyMocap turns the posed body about the origin, and then moves it by "Th".
OUTER_TURN, OUTER_TRAVEL = "Rh", "Th"
BETAS = ("betas", "shapes")
MODEL = ("surface_model_type", "model_type")
FRAME_NUMBERS = ("frame_ids", "frame_id")
# Each part's keys, its first joint, and its number of joints.
HANDS = (
    (("pose_hand",), "left_index1", 30),
    (("left_hand_pose", "pose_lhand"), "left_index1", 15),
    (("right_hand_pose", "pose_rhand"), "right_index1", 15),
)
FACE = (
    (("pose_jaw", "jaw_pose"), "jaw", 1),
    (("pose_eye",), "left_eye_smplhf", 2),
    (("leye_pose",), "left_eye_smplhf", 1),
    (("reye_pose",), "right_eye_smplhf", 1),
)
# EasyMocap's whole poses with six PCA weights a hand: their width, and their model.
WITH_PCA_HANDS = {78: "smplh", 87: "smplx"}


class Producer(NamedTuple):
    """What a program's files leave unsaid."""

    keys: tuple[str, ...] = ()  # which tell its files from others
    within: str | None = None  # the key under which the parameters are
    model: str | None = None
    fps: float | None = None
    usual_fps: float = 30.0  # assumed, with a warning
    up: str | None = None
    columns: Mapping[str, slice] = MappingProxyType({})  # of a bare array


NO_PRODUCER = Producer()
CAMERA_UP = "-y"
PRODUCERS = {
    "GVHMR": Producer(("smpl_params_global",), "smpl_params_global", "smplx", up="+y"),
    "GVHMR's camera": Producer(("smpl_params_incam",), "smpl_params_incam", "smplx", up=CAMERA_UP),
    "VIBE": Producer(("pose", "orig_cam"), up=CAMERA_UP),
    "4D-Humans": Producer(("body_pose", "tid"), up=CAMERA_UP),
    "AIST++": Producer(("smpl_poses", "smpl_scaling"), fps=60.0),
    "EDGE": Producer(("smpl_poses", "full_pose"), fps=30.0),
    "AIST++'s keys alone": Producer(("smpl_poses",), usual_fps=60.0),
    "OMOMO": Producer(("motion", "trans2joint"), model="smplx", fps=30.0, up="+z"),
}
MOTION_X_WIDTH, PHUMA_WIDTH = 322, 69
BY_WIDTH = {
    MOTION_X_WIDTH: Producer(
        model="smplx",
        fps=30.0,
        columns={
            "root_orient": slice(0, 3),
            "pose_body": slice(3, 66),
            "pose_hand": slice(66, 156),
            "pose_jaw": slice(156, 159),
            "trans": slice(309, 312),
            "betas": slice(312, 322),
        },
    ),
    PHUMA_WIDTH: Producer(
        model="smplx",
        fps=30.0,
        columns={"trans": slice(0, 3), "root_orient": slice(3, 6), "pose_body": slice(6, 69)},
    ),
}


def producer_of(keys: Container[str]) -> Producer:
    known = (each for each in PRODUCERS.values() if all(key in keys for key in each.keys))
    return next(known, NO_PRODUCER)
