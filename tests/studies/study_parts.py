"""A plug-in, and ways to look at what a study wrote."""

from pathlib import Path

from crosscut import Reranker


class Earlier(Reranker):
    """Prefers targets near the start of their video."""

    name, version, depth = "earlier", "1", 12

    def rerank(self, query, targets, scores):
        return scores - 0.01 * targets.starts


def tables(folder):
    """The text of each table and run."""
    paths = [
        *Path(folder).glob("runs/*"),
        *(one for suffix in ("md", "tex", "csv") for one in Path(folder).glob(f"*.{suffix}")),
    ]
    return {str(path.relative_to(folder)): path.read_text() for path in paths}


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def means(comparison, measure="p10"):
    return {one.name: getattr(one.mean, measure) for one in comparison.contenders}


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))
