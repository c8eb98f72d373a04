"""Runs the examples in the docs and the docstrings."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import pytest

import subspacenet
from support import ROOT, write_faces

DOCS = Path(os.environ.get("SUBSPACENET_DOCS", ROOT))  # Another release's docs must run too.
PAGES = [DOCS / "README.md", *sorted(DOCS.glob("docs/*.md"))]
# What the C++ snippets take from the application around them.
CPP_PRELUDE = """
#include <iostream>
#include <subspacenet/subspacenet.hpp>
namespace sn = subspacenet;
extern struct Mat {
  int rows, cols;
  std::size_t step;
  int channels() const;
  template <class T> T* ptr();
} mat;
extern std::vector<std::uint8_t> pixels;
extern std::vector<std::int32_t> indices;
extern int count;
"""


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    write_faces(tmp_path / "faces")
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            for line in re.findall(r"^subspacenet .*", code, re.M):
                subprocess.run(line, shell=True, check=True)


@pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")
def test_cpp_snippets_compile():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    snippets = re.findall(r"^```cpp\n(.*?)^```", text, re.M | re.S)
    assert snippets
    includes = re.findall(r"^#include .*\n", "".join(snippets), re.M)
    functions = [
        f"void snippet_{number}() {{\n{re.sub('#include .*', '', code)}}}\n"
        for number, code in enumerate(snippets)
    ]
    command = ["c++", "-std=c++17", "-fsyntax-only", f"-I{ROOT}/cpp/include", "-xc++", "-"]
    source = "".join([*includes, CPP_PRELUDE, *functions])
    subprocess.run(command, input=source, text=True, check=True)


def test_links():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"


def test_docstrings():
    names = (found.name for found in walk_packages(subspacenet.__path__, "subspacenet."))
    modules = [import_module(name) for name in names if not name.endswith(("__main__", "_engine"))]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
