"""Unpack a data set's tar or zip archive, and write nothing outside its folder."""

import shutil
import tarfile
import zipfile
import zlib
from pathlib import Path

from get_core.errors import InputError

_DAMAGE = (
    OSError,
    EOFError,
    KeyError,
    RuntimeError,
    zlib.error,
    tarfile.TarError,
    zipfile.BadZipFile,
)


def unpack(archive: Path, folder: Path) -> None:
    try:
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(folder)
        else:
            with tarfile.open(archive) as tar:
                _untar(tar, folder.resolve())
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise InputError(f"{archive}: not a readable tar or zip archive ({cause})") from error


def _untar(tar: tarfile.TarFile, folder: Path) -> None:
    """`extractall` is safe only with its `filter`, which Debian 12's Python 3.11.2 lacks."""

    def inside(name: str) -> Path:
        path = (folder / name.lstrip("/")).resolve()
        if not path.is_relative_to(folder):
            raise tarfile.TarError(f"{name} leads outside it")
        return path

    links = []
    for member in tar:
        path = inside(member.name)
        (path if member.isdir() else path.parent).mkdir(parents=True, exist_ok=True)
        if member.issym():
            links.append((path, member))
        elif content := tar.extractfile(member):
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
    # Links come last, so that nothing is written through one.
    for path, member in links:
        path.symlink_to(member.linkname)
    for _, member in links:
        inside(member.name)
