"""Which engine runs a scene."""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from rigidlint.errors import UsageError
from rigidlint.scene import Engine, Scene, UnreadableError
from rigidlint.scene.engines import MUJOCO, PHYSX

if TYPE_CHECKING:
    from rigidlint.physics import Physics
    from rigidlint.simulation.simulator import Simulator

MODULES = {PHYSX: ("ovphysx", "physx_usd_schemas", "newton_usd_schemas"), MUJOCO: ("mujoco",)}
EXTRAS = {PHYSX: "physx", MUJOCO: "robots"}


def why_missing(engine: Engine) -> str | None:
    if engine not in MODULES:
        return f"simulate cannot run {engine.name}: give the profile physx or mujoco, or none"
    if all(map(find_spec, MODULES[engine])):
        return None
    command = f'pip install ".[{EXTRAS[engine]}]"'
    return f"{engine.name} is not installed: run `{command}` in a clone of rigidlint"


def require_engine(profile: Engine | None) -> None:
    if profile and (reason := why_missing(profile)):
        raise UsageError(reason)


def engine_for(scene: Scene, profile: Engine | None) -> Engine:
    """One that loads the file itself, unless another is asked for. MuJoCo runs all the rest."""
    loading = (e for e in scene.native if profile in (None, e) and not why_missing(e))
    return next(loading, MUJOCO)


def simulator_for(physics: "Physics", engine: Engine) -> "Simulator":
    if reason := why_missing(engine):
        raise UnreadableError(reason)
    if engine is PHYSX:
        os.environ["OMNICLIENT_HUB_MODE"] = "disabled"  # or it starts any program that is named hub
        from rigidlint.simulation.in_physx import PhysxSimulator

        return PhysxSimulator(physics)
    from rigidlint.simulation.in_mujoco import MujocoSimulator

    return MujocoSimulator(physics)
