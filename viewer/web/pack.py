"""A page's data: pieces of JSON, each deflated by itself and stored once."""

import base64
import json
import zlib
from typing import Any

import numpy as np

Json = Any
_WORTH_SHARING = 1500
"""In characters."""
_FIRST_LETTER, _LARGEST_LETTER = ord("#"), 27_000
"""Letters stand for 0, −1, 1, −2 and so on, and must end before Unicode's surrogates."""


def whole(values: np.ndarray, factor: float = 1) -> Json:
    """The values times the factor, rounded, in one flat list.

    A long list is written with a letter for each number, which deflates better than digits.
    """
    scaled = np.nan_to_num(np.asarray(values, float), posinf=0, neginf=0) * factor
    numbers = np.rint(scaled).astype(np.int64).ravel()
    if len(numbers) < _WORTH_SHARING or np.abs(numbers).max() > _LARGEST_LETTER:
        return numbers.tolist()
    codes = _FIRST_LETTER + 2 * np.abs(numbers) - (numbers < 0)
    return {"letters": codes.astype("<u2").tobytes().decode("utf-16-le")}


class Pack:
    """`static/pack.js` reads it."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._numbers: dict[bytes, int] = {}

    def later(self, value: Json) -> int:
        """The number of a piece that the page opens only when it needs it."""
        return self._store(_text(value))

    def shared(self, value: Json) -> Json:
        """What to write in place of a value that may recur. It opens with the piece it is in."""
        text = _text(value)
        return {"piece": self._store(text)} if len(text) > _WORTH_SHARING else value

    def _store(self, text: str) -> int:
        deflater = zlib.compressobj(strategy=zlib.Z_FILTERED)
        packed = deflater.compress(text.encode(errors="replace")) + deflater.flush()
        if packed not in self._numbers:
            self._numbers[packed] = len(self.pieces)
            self.pieces.append(base64.b64encode(packed).decode())
        return self._numbers[packed]


def _text(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
