"""Rigid poses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from reid_ros.core.arrays import Floats


@dataclass(frozen=True)
class Pose:
    """A child frame in its parent: parent point = rotation @ child point + translation."""

    translation: Floats
    rotation: Floats

    @staticmethod
    def from_quaternion(translation: Sequence[float], xyzw: Sequence[float]) -> "Pose":
        return Pose(np.array(translation, float), Rotation.from_quat(xyzw).as_matrix())

    @property
    def quaternion(self) -> Floats:
        """x, y, z, w."""
        return np.asarray(Rotation.from_matrix(self.rotation).as_quat())

    def __matmul__(self, child: "Pose") -> "Pose":
        translation = self.rotation @ child.translation + self.translation
        return Pose(translation, self.rotation @ child.rotation)

    def inverse(self) -> "Pose":
        return Pose(-self.translation @ self.rotation, self.rotation.T)

    def towards(self, other: "Pose", fraction: float) -> "Pose":
        """The pose that lies `fraction` of the way to `other`. Beyond 1, the motion goes on."""
        turn = Rotation.from_matrix(self.rotation.T @ other.rotation).as_rotvec()
        return Pose(
            self.translation + fraction * (other.translation - self.translation),
            self.rotation @ Rotation.from_rotvec(fraction * turn).as_matrix(),
        )


IDENTITY = Pose(np.zeros(3), np.eye(3))
