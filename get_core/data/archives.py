"""Unpack a data set's tar or zip archive, and write nothing outside its folder."""

import lzma
import posixpath
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from get_core.errors import InputError
from get_core.nesting import MAX_DEPTH, TOO_DEEP

MAX_BYTES = 4 * 10**9
MAX_MEMBERS = 100_000
# Meshes shrink far less than this, but a small set with long runs of one label is no danger.
MAX_RATIO, HARMLESS_BYTES = 100, 250 * 10**6

_DAMAGE = (
    OSError,
    EOFError,
    KeyError,
    RuntimeError,
    lzma.LZMAError,
    zlib.error,
    tarfile.TarError,
    zipfile.BadZipFile,
)


def unpack(archive: Path, folder: Path) -> None:
    try:
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                _check_limits(archive, ((x.filename, x.file_size) for x in zipped.infolist()))
                zipped.extractall(folder)
        else:
            with tarfile.open(archive) as tar:
                _check_limits(archive, _tar_sizes(tar))
                _untar(tar, folder.resolve())
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise InputError(f"{archive}: not a readable tar or zip archive ({cause})") from error


def _check_limits(archive: Path, members: Iterable[tuple[str, int]]) -> None:
    """Before anything is written. Neither library reads more of a member than its stated size."""
    most = min(MAX_BYTES, max(HARMLESS_BYTES, MAX_RATIO * archive.stat().st_size))
    advice, total = "if you trust it, unpack it yourself and give the folder", 0
    for count, (name, size) in enumerate(members, 1):
        total += size
        if total > most:
            raise InputError(f"{archive}: expands to more than {most / 10**6:,.0f} MB; {advice}")
        if count > MAX_MEMBERS:
            raise InputError(f"{archive}: has more than {MAX_MEMBERS:,} members; {advice}")
        if len(Path(name).parts) > MAX_DEPTH:
            raise InputError(f"{archive}: {TOO_DEEP}")


def _tar_sizes(tar: tarfile.TarFile) -> Iterator[tuple[str, int]]:
    """A hard link is written as a copy, so it has the size of its target."""
    sizes: dict[str, int] = {}
    for member in tar:
        size = sizes.get(posixpath.normpath(member.linkname), 0) if member.islnk() else member.size
        sizes[posixpath.normpath(member.name)] = size
        yield member.name, size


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
