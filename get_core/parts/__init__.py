"""Parts from descriptors or from a few clicks, their borders, and their export. No torch.

`Prediction.patches` gives the `Patches` of a mesh, from which a `Hierarchy` and a `Walker` are
built. All three hold only arrays, so they can be sent to another process.
"""

from get_core.parts.hierarchy import Hierarchy
from get_core.parts.mapping import Elements, Mapping
from get_core.parts.patches import Patches
from get_core.parts.walker import Walker

__all__ = ["Elements", "Hierarchy", "Mapping", "Patches", "Walker"]
