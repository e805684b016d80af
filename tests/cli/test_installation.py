"""What an installation must bring, and survive."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib import metadata

from material import ROOT


def normalised(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def imported_packages():
    for path in [*(ROOT / "engine").rglob("*.py"), *(ROOT / "tui").rglob("*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = set(map(normalised, project["dependencies"] + project["optional-dependencies"]["ray"]))
    providers = metadata.packages_distributions()
    outside = {name for name in imported_packages() if not name.startswith("crosscut")} - sys.stdlib_module_names
    assert {name for name in outside if not declared & set(map(normalised, providers.get(name, [])))} == set()


def test_make_builds_hnswlib_for_any_processor_before_anything_else_can_build_it():
    steps = subprocess.run(["make", "-nB", "setup"], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert re.search(r"^HNSWLIB_NO_NATIVE=1 .* --no-cache-dir .*hnswlib\n.*--editable", steps, re.M)


def test_doctor_survives_an_hnswlib_that_was_built_for_a_newer_processor(cli, tmp_path, monkeypatch):
    (tmp_path / "hnswlib.py").write_text("import signal\nsignal.raise_signal(signal.SIGILL)\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (finding,) = cli("doctor", "--json", "-c", tmp_path / "none", status=1)
    assert "newer processor" in finding["message"] and finding["fix"].startswith("HNSWLIB_NO_NATIVE=1 pip install")
