import ast
from graphlib import TopologicalSorter

import pytest

from tests.support.commands import ROOT

LAYERS = [
    ["errors", "memory", "phrasing"],
    ["findings", "terminal"],
    ["files"],
    ["tables"],
    ["language"],
    ["records", "templates"],
    ["messages"],
    ["conditions"],
    ["providers"],
    ["scorers", "solvers"],
    ["store"],
    ["datasets", "analysis"],
    ["assembly"],
    ["evals"],
    ["spec"],
    ["running"],
    ["rewriting"],
    ["stages"],
    ["workflows"],
    ["api"],
    ["cli"],
]
LEVELS = {name: level for level, names in enumerate(LAYERS) for name in names}


def modules(layer):
    """By each module's dotted name, the names that it imports, at its top or in a function."""
    place = ROOT / "src" / "wordtrial" / layer
    if not place.is_dir():
        return {f"wordtrial.{layer}": imports(place.with_suffix(".py"))}
    found = {}
    for path in place.resolve().rglob("*.py"):
        parts = path.relative_to(place.resolve()).with_suffix("").parts
        found[".".join(["wordtrial", layer, *parts]).removesuffix(".__init__")] = imports(path)
    return found


def imports(path):
    names = []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return names


@pytest.fixture(scope="module")
def graph():
    return {name: used for layer in LEVELS for name, used in modules(layer).items()}


def test_every_part_of_the_package_has_a_layer():
    parts = {path.stem for path in (ROOT / "src" / "wordtrial").glob("[a-z]*")}
    assert parts - {"py"} == LEVELS.keys()


def test_a_layer_imports_only_from_below_and_only_inspects_public_names(graph):
    for module, names in graph.items():
        layer = module.split(".")[1]
        for package, *parts in (name.split(".") for name in names):
            if package == "wordtrial" and parts[0] != layer:
                assert LEVELS[parts[0]] < LEVELS[layer], module
            if package == "inspect_ai":
                assert LEVELS[layer] > LEVELS["conditions"], module
                assert not any(part.startswith("_") for part in parts), module


def test_no_modules_import_each_other_in_a_circle(graph):
    edges = {
        module: {name if name in graph else name.rpartition(".")[0] for name in names}
        for module, names in graph.items()
    }
    assert set(TopologicalSorter(edges).static_order()) >= graph.keys()
