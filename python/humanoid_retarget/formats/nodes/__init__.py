"""What glTF and FBX share: a tree of scaled nodes, moved by keys at any times."""
