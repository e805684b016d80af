import pytest

from people_files import benchmark


@pytest.fixture
def collection(tmp_path):
    with benchmark(tmp_path) as collection:
        yield collection
