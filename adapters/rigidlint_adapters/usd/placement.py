"""Where prims stand, as poses of the scene graph."""

from typing import Any

import numpy as np
from pxr import UsdGeom

from rigidlint.scene import Array, Body, Collider
from rigidlint_adapters.usd.traversal import Context


class Placement:
    """Matrices are gathered and converted together, which is far quicker than one by one."""

    def __init__(self, metres_per_unit: float) -> None:
        self.metres_per_unit = metres_per_unit
        self.transforms = UsdGeom.XformCache()
        self.waiting: list[tuple[Body | Collider, Any]] = []

    def matrix(self, prim: Any, context: Context) -> Any:
        matrix = self.transforms.GetLocalToWorldTransform(prim)
        return matrix * context.copy.shift if context.copy else matrix

    def poses(self, matrices: list[Any]) -> Array:
        """USD's matrices act on rows, and hold stage units."""
        poses = np.frombuffer(b"".join(matrices)).reshape(-1, 4, 4).mT.copy()
        poses[:, :3, 3] *= self.metres_per_unit
        return poses

    def settle(self) -> None:
        for (entity, _), pose in zip(self.waiting, self.poses([m for _, m in self.waiting])):
            entity.pose = pose
        self.waiting.clear()
