from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tosaic
from tosaic import _native
from tosaic.cache import Cache

ONE = np.ones(1, np.int32)


def adder(addend):
    g = tosaic.Graph()
    g.output("y", g.add(g.input("x", (1,), np.int32), np.int32([addend])))
    return g


@pytest.fixture
def compilations(monkeypatch):
    """Lists the calls that reach the compiler."""
    calls, compile = [], _native.compile
    monkeypatch.setattr(_native, "compile", lambda *a: calls.append(a) or compile(*a))
    return calls


def test_hit(compilations):
    assert [tosaic.compile(adder(2))(ONE)[0] for _ in range(2)] == [3, 3]
    assert len(compilations) == 1


def test_key_has_the_model_the_options_and_the_build(compilations, monkeypatch):
    tosaic.compile(adder(2))
    assert tosaic.compile(adder(3))(ONE)[0] == 4
    tosaic.compile(adder(2), checked=True)
    tosaic.compile(adder(2), target="aarch64")
    monkeypatch.setattr(tosaic.model, "BUILD", "another")
    tosaic.compile(adder(2))
    assert len(compilations) == 5


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b"",
        lambda b: b[: len(b) // 2],
        lambda b: b[:-9] + bytes([b[-9] ^ 1]) + b[-8:],
    ],
)
def test_damaged_entry_is_replaced(damage, cache_dir, compilations):
    tosaic.compile(adder(2))
    (entry,) = cache_dir.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [tosaic.compile(adder(2))(ONE)[0] for _ in range(2)] == [3, 3]
    assert len(compilations) == 2


def test_size_is_bounded(cache_dir, monkeypatch):
    tosaic.compile(adder(1))
    (first,) = cache_dir.iterdir()
    monkeypatch.setenv("TOSAIC_CACHE_BYTES", str(int(first.stat().st_size * 2.5)))
    for addend in (2, 3, 4):
        tosaic.compile(adder(addend))
    assert len(list(cache_dir.iterdir())) == 2
    assert not first.exists()


def test_a_roomy_cache_is_seldom_searched(cache_dir, monkeypatch):
    cache, searches = Cache(cache_dir, 64_000), []
    cache_dir.mkdir()
    monkeypatch.setattr(cache, "_prune", lambda: searches.append(None))
    for key in range(2000):
        cache.put(str(key), bytes(32))
    assert 32 < len(searches) < 128


def test_concurrent_writers(cache_dir):
    text = str(adder(2))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: tosaic.compile(text)(ONE)[0], range(8))) == {3}
    assert len(list(cache_dir.iterdir())) == 1


def test_a_folder_that_others_can_write_is_not_used(cache_dir):
    cache_dir.mkdir()
    cache_dir.chmod(0o777)
    assert tosaic.compile(adder(2))(ONE)[0] == 3
    assert not list(cache_dir.iterdir())


def test_a_size_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("TOSAIC_CACHE_BYTES", "1G")
    with pytest.raises(ValueError, match="TOSAIC_CACHE_BYTES is '1G'"):
        tosaic.compile(adder(2))


def test_cache_can_be_turned_off(cache_dir):
    tosaic.compile(adder(2), cache=False)
    assert not cache_dir.exists()


def test_other_files_in_the_folder_stay(cache_dir, monkeypatch):
    cache_dir.mkdir(mode=0o700)
    other = cache_dir / "model.tosaic"
    other.write_bytes(bytes(2**20))
    monkeypatch.setenv("TOSAIC_CACHE_BYTES", str(2**19))
    tosaic.compile(adder(2))
    assert other.exists()
