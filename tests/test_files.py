from pathlib import Path

import pytest

from get_core import InputError
from get_core._support import files


@pytest.mark.parametrize(("refusals", "content"), [(3, b"new"), (99, b"old")])
def test_a_file_that_is_open_elsewhere_is_waited_for(tmp_path, monkeypatch, refusals, content):
    replace, left = Path.replace, [PermissionError(13, "in use")] * refusals

    def as_on_windows(partial, path):
        if left:
            raise left.pop()
        return replace(partial, path)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(files, "_WAITS", (0,) * 5)
    (path := tmp_path / "log").write_bytes(b"old")
    try:
        with files.atomic_write(path) as file:
            file.write(b"new")
    except InputError as error:
        assert "in use" in str(error)
    assert [x.read_bytes() for x in tmp_path.iterdir()] == [content]
