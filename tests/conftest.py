import pytest


@pytest.fixture(scope="session", autouse=True)
def _outside_the_checkout(tmp_path_factory):
    """For fixtures that outlive a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path_factory, monkeypatch):
    """`evaluate` keeps tries.csv in the current folder, and no test's tries may count against another's."""
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
