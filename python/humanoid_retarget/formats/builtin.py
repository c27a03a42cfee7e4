"""The rigs that need no file, by name."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..bodies.smpl import MODELS
from ..bodies.standard import Proportions, standard_facts, standard_skeleton
from ..bodies.walk import walk
from ..model.origins import Shape
from .contents import Contents, Motion, Take
from .options import LoadOptions
from .smpl.body import body_contents

_WALK_FPS = 30.0


def _standard(options: LoadOptions, *, fingers: bool) -> Contents:
    skeleton = standard_skeleton(Proportions(fingers=fingers))
    fps = options.get("fps") or _WALK_FPS
    take = Take("walk", lambda: Motion(walk(skeleton, fps).astype(np.float32), fps))
    return Contents(skeleton, [take], standard_facts(skeleton))


BUILTINS: dict[str, Callable[[LoadOptions], Contents]] = {
    "standard": partial(_standard, fingers=True),
    "standard_body": partial(_standard, fingers=False),
    **{name: partial(body_contents, model, Shape(), up="+y") for name, model in MODELS.items()},
}
