import io
import tarfile

import pytest

from get_core import InputError
from get_core.training.archives import unpack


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
