"""glTF 2.0 and its kin: GLB, VRM and VRMA."""
