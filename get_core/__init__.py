"""The Gauge Equivariant Transformer (He et al., NeurIPS 2021) on triangle meshes.

`__init__.pyi` lists the public names, for type checkers and for this file. Each loads on first
use, so that importing the package does not import torch.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
