import pytest

from numbered_footage import footage_collection


@pytest.fixture
def footage(tmp_path_factory, tmp_path):
    with footage_collection(tmp_path_factory, tmp_path) as collection:
        yield collection


@pytest.fixture
def select(footage, cli):
    """Runs a subcommand of `select`, and returns its JSON."""
    return lambda *words, **options: cli("select", *words, "-c", footage.folder.root, "--json", **options)


@pytest.fixture
def export(footage, cli, tmp_path):
    """Runs `export selects`. It returns the file, or with `status=2` the message."""

    def run(name, *options, status=0):
        printed = cli("export", "selects", "-o", tmp_path / name, *options, "-c", footage.folder.root, status=status)
        assert (tmp_path / name).exists() == (status == 0)
        return printed.err if status else tmp_path / name

    return run
