"""Has MuJoCo compile a description as people really share it: without its meshes, or its base."""

import os
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ...base.errors import FormatError, import_extra, warn
from ...base.files import note_read, read_bytes
from ...base.text import decode
from ..contents import NoMotionError

ABSENT_SIZE = 1e-5  # the radius of the sphere that stands in for an absent mesh
_MESH_SUFFIXES = (".stl", ".obj", ".msh")
_XACRO = re.compile(r"<xacro:|=\s*\"[^\"]*\$\{")


def compiled(path: Path) -> tuple[Any, dict[str, float]]:
    """The MjModel, whose robot has a free root, and the joints' top speeds by name."""
    text = decode(read_bytes(path), path).text
    text = re.sub(r"(?s)<!--.*?-->", lambda comment: "\n" * comment[0].count("\n"), text)
    if not re.search(r"<(mujoco|robot)[\s>]", text):
        raise NoMotionError(
            "it is neither MJCF nor URDF, which begin with <mujoco> and <robot>. "
            "Name the robot's main file.",
            place=path,
        )
    if _XACRO.search(text):
        raise FormatError(
            "it is xacro that has not been expanded. Run `xacro FILE > robot.urdf`, and load that.",
            place=path,
        )
    mujoco = import_extra("mujoco", "robots", "Reading a robot")
    for with_meshes in (True, False):
        try:
            spec = _parsed(mujoco, path, text)
            absent = _mend(mujoco, spec, path, with_meshes)
            model = spec.compile()
        except ValueError as error:
            problem = " ".join(str(error).split())
            continue
        if absent:
            warn(
                f"{len(absent)} of its meshes are absent or unreadable, such as {absent[0]!r}. "
                "Those parts are not kept off the floor, or out of each other.",
                place=path,
            )
        return model, _speeds(text)
    for name in re.findall(r"<include\s+file\s*=\s*[\"']([^\"']*)", text):
        if not (path.parent / name).exists():
            problem = f"it includes {name!r}, which does not exist"
    raise FormatError(
        f"MuJoCo cannot read it: {problem}. Mend it, and keep what it includes beside it.",
        place=path,
    )


def _parsed(mujoco: Any, path: Path, text: str) -> Any:
    """From a file MuJoCo takes only UTF-8 under two suffixes, but only so does it find others."""
    if re.search(r"<(include|model)\s", text):
        return mujoco.MjSpec.from_file(str(path))
    spec = mujoco.MjSpec.from_string(text)
    spec.modelfiledir = os.path.join(path.absolute().parent, "")
    return spec


def _mend(mujoco: Any, spec: Any, path: Path, with_meshes: bool) -> list[str]:
    """Returns the files of the meshes that were left out."""
    compiler = spec.compiler
    compiler.fusestatic = compiler.discardvisual = False
    compiler.boundmass, compiler.boundinertia, compiler.balanceinertia = 1e-6, 1e-9, True
    absent = {}
    for mesh in [mesh for mesh in spec.meshes if mesh.file]:
        name = mesh.name or Path(mesh.file).stem
        if with_meshes and (found := _find_mesh(path.absolute().parent, spec.meshdir, mesh.file)):
            note_read(found)
            mesh.name, mesh.file = name, str(found)
        else:
            absent[name] = mesh.file
            spec.delete(mesh)
    spec.strippath = False
    for geom in spec.geoms:
        geom.material = ""
        if geom.meshname in absent:
            geom.meshname, geom.type = "", mujoco.mjtGeom.mjGEOM_SPHERE
            geom.size = [ABSENT_SIZE] * 3
    for element in (*spec.sites, *spec.tendons):
        element.material = ""
    for element in (*spec.keys, *spec.skins, *spec.materials, *spec.textures):
        spec.delete(element)
    if bodies := spec.worldbody.bodies:
        root = max(bodies, key=lambda body: len(body.find_all(mujoco.mjtObj.mjOBJ_JOINT)))
        if not root.joints:
            root.add_freejoint()
    return list(absent.values())


def _find_mesh(folder: Path, meshdir: str, file: str) -> Path | None:
    """Drops leading folders, such as `package://name`, until the rest is found nearby."""
    parts = Path(file.split("://")[-1].replace("\\", "/")).parts
    if not file.lower().endswith(_MESH_SUFFIXES):
        return None
    bases = (folder / meshdir, folder, folder.parent, folder / "meshes")
    places = (base.joinpath(*parts[start:]) for start in range(len(parts)) for base in bases)
    return next((place for place in places if place.is_file()), None)


def _speeds(text: str) -> dict[str, float]:
    """Only URDF states them, and MuJoCo does not keep them. Exporters write 0 for none."""
    speeds = {}
    for element in re.findall(r"(?s)<joint\s[^>]*[^/]>.*?</joint>", text):
        try:
            joint = ElementTree.fromstring(element)
            speeds[joint.attrib["name"]] = float(joint.findall("limit")[0].attrib["velocity"])
        except (ElementTree.ParseError, LookupError, ValueError):
            continue
    return {name: speed for name, speed in speeds.items() if speed > 0}
