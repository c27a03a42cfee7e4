"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
from collections import Counter
from pathlib import Path

import humanoid_retarget as hr

PACKAGE = Path(hr.__file__).parent
TREES = {
    path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_bytes())
    for path in PACKAGE.rglob("*.py")
}
CONVENIENCES = {"save", "repair", "_repr_html_", "_as_rig"}
OPTIONAL = {"matplotlib", "ufbx", "mujoco", "tqdm", "fcntl", "msvcrt", "resource"}


def nodes(tree, kind):
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def test_functions_import_only_optional_packages():
    hidden = [
        f"{file}: {ast.unparse(node)}"
        for file, tree in TREES.items()
        for function in nodes(tree, ast.FunctionDef)
        if function.name not in CONVENIENCES
        for node in nodes(function, ast.Import | ast.ImportFrom)
        if (getattr(node, "module", None) or node.names[0].name).split(".")[0] not in OPTIONAL
    ]
    assert hidden == []


def test_only_the_core_is_imported_from_the_top_of_the_package():
    names = {
        alias.name
        for file, tree in TREES.items()
        for node in nodes(tree, ast.ImportFrom)
        if node.module is None and node.level == file.count("/") + 1
        for alias in node.names
    }
    assert names == {"_core"}


def test_a_class_name_means_one_thing():
    names = Counter(node.name for tree in TREES.values() for node in nodes(tree, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []
