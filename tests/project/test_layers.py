"""Each layer uses only those below it, and nothing imports in a circle."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from support import ROOT

# From the top down: each folder of cpp/src, and the public headers that it implements.
CPP_LAYERS = {
    "io": ["subspacenet", "model_file"],
    "classifier": ["classifier", "tuning"],
    "matching": ["matching"],
    "linear": ["linear"],
    "network": ["network"],
    "descriptors": ["descriptors"],
    "decomposition": ["decomposition"],
    "subspace": ["subspace"],
    "image": ["preparation", "resize"],
    "kernels": [],
    "core": ["buffer", "error", "execution", "image"],
}
PYTHON_LAYERS = [
    "__main__", "cli", "experiments", "plots", "_load", "classifier", "matching", "decomposition",
    "descriptors", "networks", "_sources", "datasets", "_io", "_input", "_engine", "__version__",
]  # fmt: skip
PACKAGE = ROOT / "python/subspacenet"


def cpp_depth(name):
    folder, file = name.split("/", 1)
    if folder == "subspacenet":
        folder = next(key for key, own in CPP_LAYERS.items() if file.removesuffix(".hpp") in own)
    return list(CPP_LAYERS).index(folder)


def cpp_includes():
    return {
        path.relative_to(top).as_posix(): re.findall(r'#include "(.*)"', path.read_text("utf-8"))
        for top in (ROOT / "cpp/src", ROOT / "cpp/include")
        for path in top.rglob("*.?pp")
    }


def python_imports():
    """Every import of the package's own, also those in functions and for type checking."""
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for path in PACKAGE.rglob("*.py")
    }
    modules = {name.removesuffix(".__init__") for name in paths}
    graph = {}
    for name, path in paths.items():
        found = graph[name.removesuffix(".__init__")] = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                found.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                home = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
                for whole in (f"{home}.{alias.name}" for alias in node.names):
                    found.add(whole if whole in modules or home == "subspacenet" else home)
    return {
        name: {other for other in found if other.startswith("subspacenet")}
        for name, found in graph.items()
    }


def test_no_include_goes_upward():
    upward = [
        (file, included)
        for file, includes in cpp_includes().items()
        for included in includes
        if cpp_depth(included) < cpp_depth(file)
    ]
    assert not upward


def test_public_headers_need_no_private_ones():
    public = [found for file, found in cpp_includes().items() if file.startswith("subspacenet/")]
    assert {name.split("/")[0] for found in public for name in found} == {"subspacenet"}


def test_no_import_goes_upward():
    def depth(name):
        return PYTHON_LAYERS.index(name.split(".")[1]) if "." in name else -1

    graph = python_imports()
    assert not [(a, b) for a, found in graph.items() for b in found if depth(b) < depth(a)]


@pytest.mark.parametrize("graph", [cpp_includes, python_imports])
def test_no_circle(graph):
    assert len(list(TopologicalSorter(graph()).static_order())) > 50


def test_no_module_reaches_into_private_members():
    reaching = [
        f"{path.name}: {ast.unparse(node)}"
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute)
        and re.fullmatch(r"_(?!_|asdict|fields).*", node.attr)
        and ast.unparse(node.value) not in ("self", "cls", "super()")
    ]
    assert not reaching
