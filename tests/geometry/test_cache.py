from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from get_core import GraphSettings, prepare
from get_core._support.sources import imported_files, source_digest
from get_core.geometry import cache, prepared
from tests.shapes import blob


@pytest.fixture(autouse=True)
def builds(tmp_path, monkeypatch):
    """An empty cache, and a list that grows whenever geometry is computed."""
    monkeypatch.setenv("GET_CACHE", str(tmp_path / "cache"))
    calls, build = [], prepared.build_graph
    monkeypatch.setattr(prepared, "build_graph", lambda *a, **k: calls.append(1) or build(*a, **k))
    return calls


def same(a, b):
    return (
        torch.equal(a.graph.fine.log_map, b.graph.fine.log_map)
        and torch.equal(a.graph.frames, b.graph.frames)
        and np.array_equal(*(x.to_vertices(x.graph.profile.numpy()) for x in (a, b)))
        and [x.message for x in a.surface.repairs] == [x.message for x in b.surface.repairs]
    )


def test_is_keyed_by_content_and_settings(builds):
    vertices, faces = blob(2)
    faces = np.r_[faces, faces[:2]]
    first = prepare((vertices, faces))
    assert first.surface.repairs and same(first, prepare((vertices.copy(), faces.copy())))
    assert len(builds) == 1
    prepare((vertices, faces), GraphSettings(radius=0.3))
    prepare((vertices, faces), flip=True)
    prepare((vertices + 1e-9, faces))
    assert len(builds) == 4


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "swapped"])
def test_a_damaged_entry_is_computed_again(builds, damage):
    prepare(blob(2, seed=1))
    (other,) = cache.folder().iterdir()
    good = prepare(blob(2))
    (path,) = set(cache.folder().iterdir()) - {other}
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 400] = b"\x55" * 400
    broken = {"empty": b"", "cut": data[:999], "flipped": data, "swapped": other.read_bytes()}
    path.write_bytes(broken[damage])
    assert same(good, prepare(blob(2))) and same(good, prepare(blob(2)))
    assert len(builds) == 3


def test_works_where_nothing_can_be_written(tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert same(prepare(blob(2)), prepare(blob(2), cache=False))


def test_stays_within_its_limit(monkeypatch):
    monkeypatch.setenv("GET_CACHE_MB", "0.6")
    for seed in range(6):
        prepare(blob(2, seed))
    assert 0 < sum(path.stat().st_size for path in cache.folder().iterdir()) <= 600_000


def test_evicts_nothing_but_its_own_entries(monkeypatch):
    prepare(blob(2))
    (cache.folder() / "scans").mkdir()
    (cache.folder() / "notes.txt").write_text("mine")
    np.savez(cache.folder() / f"{'ab' * 32}.npz", layout=np.eye(3))
    monkeypatch.setenv("GET_CACHE_MB", "0")
    prepare(blob(2, seed=1))
    left = {path.name for path in cache.folder().iterdir()}
    assert left == {"scans", "notes.txt", f"{'ab' * 32}.npz"}


def test_is_keyed_by_all_code_that_computes_it(builds, monkeypatch):
    package = Path(cache.__file__).parents[1]
    files = imported_files(prepared.__file__)
    assert source_digest(prepared.__file__) == cache._SOURCES
    for name in ("_support/simd", "geometry/block_solver", "mesh/project", "mesh/skin/loops"):
        assert package / f"{name}.py" in files
    prepare(blob(2))
    monkeypatch.setattr(cache, "_code_digest", lambda: b"another release")
    prepare(blob(2))
    assert len(builds) == 2


def test_writers_at_once_agree():
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: prepare(blob(2)), range(8)))
    assert all(same(results[0], result) for result in results)
    assert len(list(cache.folder().iterdir())) == 1
