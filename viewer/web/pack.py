"""A page's data: pieces of JSON, each deflated by itself and stored once."""

import base64
import json
import zlib
from typing import Any

import numpy as np

Json = Any
_WORTH_SHARING = 1500
"""In characters."""


def whole(values: np.ndarray, factor: float = 1) -> list[int]:
    """The values times the factor, rounded, in one flat list. Whole numbers deflate best."""
    scaled = np.nan_to_num(np.asarray(values, float), posinf=0, neginf=0) * factor
    return np.rint(scaled).astype(np.int64).ravel().tolist()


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
        packed = zlib.compress(text.encode())
        if packed not in self._numbers:
            self._numbers[packed] = len(self.pieces)
            self.pieces.append(base64.b64encode(packed).decode())
        return self._numbers[packed]


def _text(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)
