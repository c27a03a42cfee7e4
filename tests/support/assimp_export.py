"""Run as a script: assimp converts an FBX file to GLB, without a helper node for each pivot.

With those nodes, which its command always makes, version 5.2 applies a keyed node's transform twice
if it has a PreRotation, whoever wrote the file.
"""

import ctypes.util
import sys

if __name__ == "__main__":
    assimp = ctypes.CDLL(ctypes.util.find_library("assimp"))
    assimp.aiCreatePropertyStore.restype = ctypes.c_void_p
    assimp.aiImportFileExWithProperties.restype = ctypes.c_void_p
    source, output = (name.encode() for name in sys.argv[1:])
    options = ctypes.c_void_p(assimp.aiCreatePropertyStore())
    assimp.aiSetImportPropertyInteger(options, b"IMPORT_FBX_PRESERVE_PIVOTS", 0)
    scene = assimp.aiImportFileExWithProperties(source, 0, None, options)
    sys.exit(not scene or assimp.aiExportScene(ctypes.c_void_p(scene), b"glb2", output, 0))
