"""The one line that the window shows about what has just happened."""

import time
from dataclasses import dataclass, field

NOTICE_SECONDS = 12.0


@dataclass(frozen=True)
class Message:
    text: str
    error: bool = False
    time: float = field(default_factory=time.monotonic)

    @property
    def expired(self) -> bool:
        """An error stays until it is dismissed."""
        return not self.error and time.monotonic() > self.time + NOTICE_SECONDS
