"""Where a rigged character's parts lie in the bind pose, in which no joint bends the mesh.

Files are often saved in a frame of some animation. A skin's mesh is stored unbent, so one matrix
places it: that of its topmost joint.
"""

import numpy as np

from get_core.mesh.formats.scene import Matrix


class BindPose:
    """The places of skins, and of the rigid parts that hang on their joints.

    `skins` has, for each skin and each of its joints, the map from the mesh's coordinates to the
    joint's. `world` has each node's saved place, parents before their children.
    """

    def __init__(
        self,
        skins: dict[int, dict[int, Matrix]],
        world: dict[int, Matrix],
        parents: dict[int, int],
        notes: list[str],
    ) -> None:
        self.of_skin: dict[int, Matrix] = {}
        rank = {node: position for position, node in enumerate(world)}
        bound: dict[int, Matrix] = {}
        # The body comes before a hat or a glove, which then follows a joint that they share.
        for skin in sorted(skins, key=lambda skin: -len(skins[skin])):
            to_joint = skins[skin]
            anchor = min(to_joint.keys() & bound.keys() or to_joint, key=rank.__getitem__)
            place = self.of_skin[skin] = bound.get(anchor, world[anchor]) @ to_joint[anchor]
            for joint in to_joint.keys() - bound.keys():
                bound[joint] = place @ np.linalg.pinv(to_joint[joint])

        self._moves: dict[int, Matrix] = {}
        for node, saved in world.items():
            if node in bound:
                self._moves[node] = bound[node] @ np.linalg.pinv(saved)
            elif parents.get(node) in self._moves:
                self._moves[node] = self._moves[parents[node]]
        if any(np.abs(move[:3, :3] - np.eye(3)).max() > 0.01 for move in self._moves.values()):
            notes.append("ignored the skeleton's pose, and took the bind pose")

    def of_node(self, node: int, saved: Matrix) -> Matrix:
        """The place of a node with no skin, which moves with the nearest joint above it."""
        return self._moves[node] @ saved if node in self._moves else saved
