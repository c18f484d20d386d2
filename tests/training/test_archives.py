import io
import tarfile
import zipfile

import pytest

from get_core import InputError
from get_core.data.archives import unpack


def unpacked(tmp_path, *members):
    """Each member is a file's name, or a link's name, type and target."""
    with tarfile.open(tmp_path / "set.tar", "w") as tar:
        for member in members:
            if isinstance(member, str):
                info = tarfile.TarInfo(member)
                info.size = 4
            else:
                info = tarfile.TarInfo(member[0])
                info.type, info.linkname = member[1:]
            tar.addfile(info, io.BytesIO(b"mesh"))
    (folder := tmp_path / "out").mkdir()
    unpack(tmp_path / "set.tar", folder)
    return folder


def test_links_and_absolute_names_give_their_files(tmp_path):
    folder = unpacked(
        tmp_path,
        "./test/a",
        "/test/b",
        ("test/c", tarfile.LNKTYPE, "./test/a"),
        ("test/d", tarfile.SYMTYPE, "a"),
        ("val", tarfile.SYMTYPE, "test"),
    )
    found = {path.name: path.read_bytes() for path in (folder / "val").iterdir()}
    assert found == dict.fromkeys("abcd", b"mesh")
    assert not any(path.is_symlink() for path in folder.rglob("*"))


def test_links_to_links_may_not_expand_without_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("get_core.data.archives.MAX_BYTES", 10**6)
    doubling = [(f"{i + 1}/{x}", tarfile.SYMTYPE, f"../{i}") for i in range(20) for x in "ab"]
    with pytest.raises(InputError, match="links expand too far"):
        unpacked(tmp_path, "0/mesh", *doubling)


@pytest.mark.parametrize(
    "members",
    [
        ["../stray"],
        [("up", tarfile.SYMTYPE, "..")],
        [("up", tarfile.SYMTYPE, ".."), "up/stray"],
        [("a", tarfile.LNKTYPE, "../set.tar")],
    ],
)
def test_what_leads_outside_is_refused(tmp_path, members):
    with pytest.raises(InputError, match=r"set\.tar: not a readable"):
        unpacked(tmp_path, *members)
    assert {path.name for path in tmp_path.iterdir()} == {"set.tar", "out"}


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        (list("abc"), "expands to more than"),
        (["a", ("b", tarfile.LNKTYPE, "a"), ("c", tarfile.LNKTYPE, "./b")], "expands to more than"),
        ([(name, tarfile.DIRTYPE, "") for name in "abcd"], "has more than 3 members"),
        (["a/" * 2000 + "b"], "is nested more than 32 levels"),
    ],
)
def test_limits_hold_before_anything_is_written(tmp_path, monkeypatch, members, cause):
    monkeypatch.setattr("get_core.data.archives.MAX_BYTES", 10)
    monkeypatch.setattr("get_core.data.archives.MAX_MEMBERS", 3)
    with pytest.raises(InputError, match=rf"set\.tar: {cause}"):
        unpacked(tmp_path, *members)
    assert not list((tmp_path / "out").iterdir())


def test_only_a_small_archive_may_expand_a_hundredfold(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("zeros", bytes(2 * 10**6))
    unpack(tmp_path / "set.zip", tmp_path / "out")
    monkeypatch.setattr("get_core.data.archives.HARMLESS_BYTES", 10**6)
    with pytest.raises(InputError, match="expands to more than 1 MB"):
        unpack(tmp_path / "set.zip", tmp_path / "out")
