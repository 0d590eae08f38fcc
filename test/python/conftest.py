import pytest


@pytest.fixture(autouse=True)
def cache_dir(tmp_path, monkeypatch):
    """Keeps every test out of the user's cache, and out of the others'."""
    folder = tmp_path / "cache"
    monkeypatch.setenv("TOSAIC_CACHE_DIR", str(folder))
    monkeypatch.delenv("TOSAIC_CACHE_BYTES", raising=False)
    return folder
