"""Skins the meshes of a glTF file by the specification, without the product's code."""

import numpy as np
from scipy.sparse import csr_array

from .gltf_files import Parsed

_TRIANGLES = 4


class Character:
    """All triangle meshes of a file as one.

    Attributes:
        triangles: (triangles, 3) vertex numbers.
        nodes, weights: (vertices, 4); the nodes that move each vertex, and by how much.
        owners: (vertices,) the name of the node that moves each vertex most.
    """

    def __init__(self, path):
        self.file = file = Parsed(path)
        parts = [
            _part(file, number, node, primitive)
            for number, node in enumerate(file.doc["nodes"])
            if "mesh" in node
            for primitive in file.doc["meshes"][node["mesh"]]["primitives"]
            if primitive.get("mode", _TRIANGLES) == _TRIANGLES
        ]
        local, nodes, weights, triangles = zip(*parts, strict=True)
        starts = np.cumsum([0, *map(len, local)])
        self._local, self.nodes, self.weights = map(np.concatenate, (local, nodes, weights))
        self.triangles = np.concatenate([t + at for t, at in zip(triangles, starts, strict=False)])
        names = np.array([node.get("name", "") for node in file.doc["nodes"]])
        self.owners = names[self.nodes[np.arange(len(self.nodes)), self.weights.argmax(axis=1)]]

    def vertices(self, time=0.0, take=-1):
        """(vertices, 3) in metres, Y up. The take that was saved last is -1, and the rest None."""
        moving = self.file.world_matrices(take, time)[self.nodes][..., :3, :]
        return np.einsum("vjab,vjb,vj->va", moving, self._local, self.weights, optimize=True)

    def skinned(self, matrices):
        """(frames, vertices, 3) for the nodes' world matrices, (frames, nodes, 4, 4)."""
        columns = (4 * self.nodes[..., None] + np.arange(4)).ravel()
        rows = np.arange(len(columns)) // 16
        shares = (self._local * self.weights[..., None]).ravel()
        blend = csr_array((shares, (rows, columns)), (len(self.nodes), 4 * matrices.shape[1]))
        return np.array([blend @ frame[:, :3].swapaxes(1, 2).reshape(-1, 3) for frame in matrices])


def _part(file, number, node, primitive):
    """Each vertex in the frames of its nodes, those nodes, their weights, and the triangles."""
    attributes = primitive["attributes"]
    points = file.accessor(attributes["POSITION"]).astype(float)
    points = np.column_stack([points, np.ones(len(points))])
    corners = file.accessor(primitive["indices"]) if "indices" in primitive else range(len(points))
    triangles = np.reshape(corners, (-1, 3)).astype(int)
    if "skin" not in node or "JOINTS_0" not in attributes:
        weights = np.tile([1.0, 0, 0, 0], (len(points), 1))
        return np.repeat(points[:, None], 4, 1), np.full(weights.shape, number), weights, triangles
    skin, joints = file.doc["skins"][node["skin"]], file.accessor(attributes["JOINTS_0"])
    weights = file.accessor(attributes["WEIGHTS_0"]).astype(float)
    unbind = np.tile(np.eye(4), (len(skin["joints"]), 1, 1))
    if "inverseBindMatrices" in skin:
        unbind = file.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
    local = np.einsum("vjab,vb->vja", unbind[joints], points)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    return local, np.array(skin["joints"])[joints], weights, triangles
