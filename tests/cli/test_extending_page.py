"""Every example of docs/extending.md runs, in the order of the page."""

import re
import shlex
import sys
import tomllib

from material import ROOT


def test_the_examples_run(samples, tmp_path, monkeypatch, cli, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    request.addfinalizer(lambda: sys.modules.pop("ideas", None))
    samples.folder.root.rename("lectures")
    printed = {}
    for language, text in re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / "docs/extending.md").read_text(), re.S | re.M):
        if text.startswith("# ideas.py"):
            (tmp_path / "ideas.py").write_text(text)
        elif language == "python":
            exec(text, {})
        elif language == "csv":
            (tmp_path / "subjects.csv").write_text(text)
        elif language == "toml":
            install(tomllib.loads(text)["project"], tmp_path)
        else:
            printed |= {line.split()[1]: cli(*shlex.split(line)[1:]) for line in text.splitlines()}
    assert "channel letters" in printed["status"].err and "spelling" in printed["list"].out
    assert "same_length" in printed["search"].out + printed["search"].err and "mine" in printed["compare"].out
    assert '"name": "same_length"' in (tmp_path / "mine.run.json").read_text()
    assert (tmp_path / "subjects.qrels").stat().st_size


def install(project, folder):
    """Writes what pip would write for the project."""
    (info := folder / f"{project['name']}-{project['version']}.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    ((group, entries),) = project["entry-points"].items()
    (info / "entry_points.txt").write_text(f"[{group}]\n" + "".join(f"{a} = {b}\n" for a, b in entries.items()))
