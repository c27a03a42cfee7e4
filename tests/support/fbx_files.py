"""Writes small ASCII FBX files, and works out their joints by the format's own formula."""

import base64
import struct
import zlib

import numpy as np
from scipy.spatial.transform import Rotation

TICKS_PER_SECOND = 46_186_158_000
_LINEAR_KEY = 4
Y_UP = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0}


def _properties(values):
    lines = [
        f'P: "{name}", "", "", "A", {", ".join(map(str, np.ravel(value).tolist()))}'
        for name, value in values.items()
    ]
    return "Properties70: {\n" + "\n".join(lines) + "\n}"


def _array(name, values):
    return f"{name}: *{len(values)} {{\na: {','.join(map(str, values))}\n}}"


def write_fbx(path, models, takes=(), settings=Y_UP, kind="LimbNode"):
    """`models` is a chain of property dicts. A take is (name, (start, stop), times, values): the
    values, (times, 3), are linear keys of the first model's translation."""
    objects, links = [], []
    for number, model in enumerate(models, 1):
        objects.append(
            f'Model: {number}, "Model::j{number}", "{kind}" {{\n{_properties(model)}\n}}'
        )
        objects.append(f'NodeAttribute: {number + 100}, "NodeAttribute::", "{kind}" {{\n}}')
        links += [f'"OO",{number},{number - 1}', f'"OO",{number + 100},{number}']
    for number, (name, span, times, values) in enumerate(takes, 1):
        stack, layer, node = 1000 * number + np.arange(3)
        start, stop = (round(time * TICKS_PER_SECOND) for time in span)
        limits = _properties({"LocalStart": start, "LocalStop": stop})
        objects.append(f'AnimationStack: {stack}, "AnimStack::{name}", "" {{\n{limits}\n}}')
        objects.append(f'AnimationLayer: {layer}, "AnimLayer::", "" {{\n}}')
        links.append(f'"OO",{layer},{stack}')
        if len(times):
            objects.append(f'AnimationCurveNode: {node}, "AnimCurveNode::T", "" {{\n}}')
            links += [f'"OO",{node},{layer}', f'"OP",{node},1,"Lcl Translation"']
            for curve, axis, column in zip(
                range(node + 1, node + 4), "XYZ", np.transpose(values), strict=True
            ):
                objects.append(
                    f'AnimationCurve: {curve}, "AnimCurve::", "" {{\n{_keys(times, column)}\n}}'
                )
                links.append(f'"OP",{curve},{node},"d|{axis}"')
    sections = [
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}",
        f"GlobalSettings: {{\n{_properties(settings)}\n}}",
        "Objects: {\n" + "\n".join(objects) + "\n}",
        "Connections: {\n" + "\n".join(f"C: {link}" for link in links) + "\n}\n",
    ]
    path.write_text("\n".join(sections))
    return path


def _keys(times, values):
    arrays = {
        "KeyTime": [round(time * TICKS_PER_SECOND) for time in times],
        "KeyValueFloat": values.tolist(),
        "KeyAttrFlags": [_LINEAR_KEY],
        "KeyAttrDataFloat": [0, 0, 0, 0],
        "KeyAttrRefCount": [len(times)],
    }
    return "\n".join(_array(*each) for each in arrays.items())


def chain_positions(models):
    """T Roff Rp Rpre R Rpost^-1 Rp^-1 S, for the rotation order XYZ and no scaling pivot."""
    world, positions = np.eye(4), []
    for model in models:
        pre, own, post = (
            Rotation.from_euler("xyz", model.get(name, [0, 0, 0]), degrees=True)
            for name in ("PreRotation", "Lcl Rotation", "PostRotation")
        )
        shift, offset, pivot = (
            np.array(model.get(name, [0, 0, 0]), float)
            for name in ("Lcl Translation", "RotationOffset", "RotationPivot")
        )
        rotation, local = pre * own * post.inv(), np.eye(4)
        local[:3, :3] = rotation.as_matrix() * model.get("Lcl Scaling", 1)
        local[:3, 3] = shift + offset + pivot - rotation.apply(pivot)
        world = world @ local
        positions.append(world[:3, 3])
    return np.array(positions)


def write_as_text(binary, path):
    """Spells out a binary file of version 7.4."""
    lines = ["; FBX 7.4.0 project file"]
    _spell_records(binary.read_bytes(), 27, lines)
    path.write_text("\n".join(lines), "utf-8")
    return path


def _spell_records(data, at, lines):
    while (head := struct.unpack_from("<IIIB", data, at))[0]:
        end, count, _, size = head
        name, at, words = data[at + 13 : at + 13 + size].decode(), at + 13 + size, []
        for _ in range(count):
            word, at = _spell_value(data, at)
            words.append(word)
        lines.append(f"{name}: {', '.join(words)}" + " {" * (at < end))
        if at < end:
            _spell_records(data, at, lines)
            lines.append("}")
        at = end


def _spell_value(data, at):
    code, (size,) = chr(data[at]), struct.unpack_from("<I", data, at + 1)
    if code in "SR":
        raw = data[at + 5 : at + 5 + size]
        text = raw.decode() if code == "S" else base64.b64encode(raw).decode()
        return '"' + "::".join(text.replace('"', "&quot;").split("\0\1")[::-1]) + '"', at + 5 + size
    dtype = np.dtype(
        "<" + {"b": "u1", "c": "u1", "i": "i4", "l": "i8"}.get(code.lower(), code.lower())
    )
    if code.isupper():
        return str(np.frombuffer(data, dtype, 1, at + 1).item()), at + 1 + dtype.itemsize
    compressed, stored = struct.unpack_from("<II", data, at + 5)
    raw = data[at + 13 : at + 13 + stored]
    values = np.frombuffer(zlib.decompress(raw) if compressed else raw, dtype)
    return _array("", values.tolist()).removeprefix(": "), at + 13 + stored
