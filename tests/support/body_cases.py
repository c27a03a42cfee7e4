"""The real characters and clips on which supports and collisions are measured."""

from humanoid_retarget.report.calibration import calibration_frames
from support.bodies import measure
from support.corpus import cases, corpus

CHARACTERS = {
    "readyplayerme": (corpus, "gltf/readyplayerme_tpose.glb"),
    "male": (corpus, "gltf/mesh2motion_male.glb"),
    "sintel": (cases, "characters/sintel.glb"),
    "zombie": (cases, "characters/zombie.glb"),
    "quaternius": (corpus, "gltf/rigify_quaternius_ual/rigify_quaternius_ual.gltf"),
}
CARTOONS = {"bunny": (cases, "characters/bunny.glb"), "mage": (corpus, "gltf/kaykit_mage.glb")}
CLIPS = {
    "sit": (cases, "pairs/aj/male_sitting_pose.bvh"),
    "drink": (cases, "pairs/kaya/sitting_drinking.bvh"),
    "pray": (cases, "pairs/aj/praying.bvh"),
    "jazz": (cases, "pairs/aj/jazz_dancing.bvh"),
    "dance": (corpus, "bvh/rokoko_dance.bvh"),
    "box": (cases, "pairs/aj/combo_punch.bvh"),
    "walk": (corpus, "bvh/cmu_12_01_walk.bvh"),
    "stride": (corpus, "bvh/humanik_walk.bvh"),
    "cartwheel": (corpus, "bvh/humanik_cartwheel.bvh"),
    "plank": (cases, "pairs/aj/end_plank.bvh"),
    "get_up": (cases, "pairs/aj/getting_up.bvh"),
    "fall": (corpus, "bvh/lafan1_fall_getup.bvh"),
    "cough": (cases, "pairs/aj/laying_mild_cough.bvh"),
    "sit_2": (cases, "pairs/sportygranny/male_sitting_pose.bvh"),
    "pray_2": (cases, "pairs/kaya/praying.bvh"),
    "salsa": (corpus, "bvh/cmudaz_60_10_salsa.bvh"),
    "walk_2": (corpus, "bvh/bandai_walk.bvh"),
    "plank_2": (cases, "pairs/kaya/end_plank.bvh"),
    "get_up_2": (cases, "pairs/sportygranny/getting_up.bvh"),
}
MOST_FRAMES = 900


def clip_named(name):
    files, path = CLIPS[name]
    clip = files.clip(path)
    return clip[calibration_frames(clip) :][:MOST_FRAMES]


def character_named(name):
    files, path = (CHARACTERS | CARTOONS)[name]
    return files.rig(path)


def figures_of(clip, character, folder, **options):
    return measure(clip_named(clip), character_named(character), folder / "skin.glb", **options)
