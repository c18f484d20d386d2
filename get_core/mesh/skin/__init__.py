"""Replace each object that is made of many pieces by one outer skin."""

from get_core.mesh.skin.objects import Skinned, skin_objects

__all__ = ["Skinned", "skin_objects"]
