"""An error or a warning lists each keyword that it offers, so that its flag can be named."""

import ast
import re
from pathlib import Path

import humanoid_retarget as hr
from humanoid_retarget.cli.flags import SOURCE_FLAGS

TREES = {path: ast.parse(path.read_bytes()) for path in Path(hr.__file__).parent.rglob("*.py")}


def definitions(statements):
    for node in statements:
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            yield node.targets[0].id, node.value
        elif isinstance(node, ast.FunctionDef) and node.name.endswith("remedy"):
            yield node.name, node


def strings(node, named, depth=2):
    """Those in the node, and in what its names stand for."""
    for part in ast.walk(node):
        if isinstance(part, ast.Constant) and isinstance(part.value, str):
            yield part.value
        elif isinstance(part, ast.Name) and depth:
            for value in (value for name, value in named if name == part.id):
                yield from strings(value, named, depth - 1)


def messages():
    """The place of each message, the keywords that it offers, and those that it lists."""
    shared = [pair for tree in TREES.values() for pair in definitions(tree.body)]
    shared = [(name, value) for name, value in shared if name == "REMEDY"]
    for path, tree in TREES.items():
        outer = [*shared, *definitions(tree.body)]
        for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
            named = [*outer, *definitions(ast.walk(function))]
            for call in (node for node in ast.walk(function) if isinstance(node, ast.Call)):
                if re.fullmatch(r"\w+Error|warn|Doubt", getattr(call.func, "id", "")):
                    words = re.findall(r"(?<![\w(])(\w+)=", " ".join(strings(call, named)))
                    listed = (word.value for word in call.keywords if word.arg == "keywords")
                    listed = {text for value in listed for text in strings(value, named)}
                    yield f"{path.name}:{call.lineno}", SOURCE_FLAGS.keys() & words, listed


def test_every_offered_keyword_is_listed():
    found = list(messages())
    assert sum(bool(offered) for _, offered, _ in found) > 20
    assert {place: offered - listed for place, offered, listed in found if offered - listed} == {}
