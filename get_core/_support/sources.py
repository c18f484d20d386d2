"""A digest of source files and of all our code that they import, for the keys of caches."""

import re
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

# Parsing every file would add a fifth of a second to each start.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)


def source_digest(*files: str | Path) -> bytes:
    """Take it while the files are being imported: by a later time they may have been replaced."""
    return sha256(b"".join(sorted(_read(path)[0] for path in imported_files(*files)))).digest()


def imported_files(*files: str | Path) -> set[Path]:
    """These, and what they import from `get_core` and their own package, in functions too."""
    found: set[Path] = set()
    pending = [Path(file) for file in files]
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _imported_by(path)
    return found


@cache
def _read(path: Path) -> tuple[bytes, list[tuple[str, str]]]:
    """The file's digest, and each module and name that it imports."""
    content = path.read_bytes()
    imports = [
        (module or whole, name)
        for module, names, whole in _IMPORT.findall(content.decode())
        for name in re.findall(r"\w+", re.sub(r"#.*| as \w+", "", names)) or [""]
    ]
    return sha256(content).digest(), imports


@cache
def _imported_by(path: Path) -> list[Path]:
    return [file for module, name in _read(path)[1] for file in _homes(path, module, name)]


@cache
def _top(path: Path) -> Path:
    """The outermost package round a file, or the file itself."""
    return _top(path.parent) if (path.parent / "__init__.py").is_file() else path


def _homes(importer: Path, module: str, name: str) -> Iterator[Path]:
    """The file that defines an imported name. A package that only passes it on does not count."""
    top = _top(importer)
    if dots := len(module) - len(module.lstrip(".")):
        place = importer.parents[dots - 1].joinpath(*module[dots:].split("."))
    elif module.partition(".")[0] in ("get_core", top.name):
        place = top.parent.joinpath(*module.split("."))
    else:
        return
    package = place / "__init__.py"
    if not package.is_file():
        yield from filter(Path.is_file, [place.with_suffix(".py")])
    elif origins := [x for x, passed in _read(package)[1] if name == passed != "" and x != module]:
        yield from _homes(package, origins[0], name)
    else:
        submodules = (place / f"{name}.py", place / name / "__init__.py")
        yield next(filter(Path.is_file, submodules), package)
