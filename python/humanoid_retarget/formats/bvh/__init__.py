"""BVH: a hierarchy of offsets, then one row of channels per frame."""
