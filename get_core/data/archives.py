"""Unpack a data set's tar or zip archive, and write nothing outside its folder."""

import lzma
import posixpath
import shutil
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from get_core._support.errors import InputError
from get_core._support.nesting import MAX_DEPTH, TOO_DEEP

MAX_BYTES = 4 * 10**9
MAX_MEMBERS = 100_000
# Meshes shrink far less than this, but a small set with long runs of one label is no danger.
MAX_RATIO, HARMLESS_BYTES = 100, 250 * 10**6

_BLOCK = 4096
"""What even an empty file takes on a disk."""

_DAMAGE = (
    CycleError,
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
                spare = _check_limits(archive, _tar_sizes(tar))
                _untar(tar, folder.resolve(), spare)
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise InputError(f"{archive}: not a readable tar or zip archive ({cause})") from error


def _check_limits(archive: Path, members: Iterable[tuple[str, int]]) -> int:
    """Before anything is written, and returns the bytes left below the limit.

    Neither library reads more of a member than its stated size.
    """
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
    return most - total


def _tar_sizes(tar: tarfile.TarFile) -> Iterator[tuple[str, int]]:
    """A hard link is written as a copy, so it has the size of its target."""
    sizes: dict[str, int] = {}
    for member in tar:
        size = sizes.get(posixpath.normpath(member.linkname), 0) if member.islnk() else member.size
        sizes[posixpath.normpath(member.name)] = size
        yield member.name, size


def _untar(tar: tarfile.TarFile, folder: Path, spare: int) -> None:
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
    _copy_links({path: inside(_target(member)) for path, member in links}, spare)


def _target(link: tarfile.TarInfo) -> str:
    if posixpath.isabs(link.linkname):
        raise tarfile.TarError(f"{link.name} leads outside it")
    return posixpath.join(posixpath.dirname(link.name), link.linkname)


def _copy_links(links: dict[Path, Path], spare: int) -> None:
    """Copies stand in for links, which Windows lets few users make. They may fill `spare` bytes.

    A link is copied after those that it leads through. One that leads nowhere is left out.
    """
    links = {path: target for path, target in links.items() if not path.is_relative_to(target)}
    waiting: dict[Path, set[Path]] = defaultdict(set)
    for path in links:
        for folder in path.parents:
            waiting[folder].add(path)
    order = {
        path: waiting[target] | (links.keys() & {target, *target.parents})
        for path, target in links.items()
    }
    for path in TopologicalSorter(order).static_order():
        target = links[path]
        for file in [target, *target.rglob("*")] if target.exists() else ():
            spare -= max(file.stat().st_size, _BLOCK)
        if spare < 0:
            raise tarfile.TarError("its links expand too far")
        if target.exists():
            (shutil.copytree if target.is_dir() else shutil.copyfile)(target, path)
