"""PhysX, on the CPU. It loads the user's own file, below a layer with the trial's conditions."""

import logging
import re
import warnings
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import ovphysx
import ovstage
import warp
from ovphysx.types import ObjectScope, SimObjectType

from rigidlint.physics import Physics
from rigidlint.scene import Array, Entity, Quantity
from rigidlint.scene.engines import PHYSX
from rigidlint.scene.poses import pose, quaternion_matrix
from rigidlint.scene.setups import Setup
from rigidlint.simulation.simulator import Built, Refusal, Simulator

BODY_KINDS = SimObjectType.RIGID_BODY, SimObjectType.ARTICULATION_LINK
SCHEMA_MODULES = "PhysxSchema", "OmniUsdPhysicsDeformableSchema"
USUAL_RATE, HIGHEST_RATE = 60.0, 2000.0  # steps a second
PRIM_PATH = re.compile(r"(?:/\w+)+")
SOURCE_PLACE = re.compile(r",? *FILE .*|0x[0-9a-f]+", re.DOTALL)  # differs from run to run
BALL_EFFORT_SHARE = 0.1  # no drive limits a ball's speed, so it is pushed more gently


class Errors(logging.Handler):
    """PhysX tells of what it refuses only in its log."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())

    def drain(self) -> list[str]:
        ovphysx.flush_log()
        lines, self.lines = self.lines, []
        return list(dict.fromkeys(" ".join(SOURCE_PLACE.sub("", line).split()) for line in lines))


@cache
def runtime() -> tuple[Any, Errors]:
    """One for the process. Without threads of its own it steps a robot 50 times as fast."""
    package = distribution("physx-usd-schemas")
    schemas = [package.locate_file(f"physx_usd_schemas/{m}/resources") for m in SCHEMA_MODULES]
    ovstage.population.register_usd_schemas([*map(str, schemas), str(ovphysx.newton_schema_root())])
    warp.config.log_level = warp.LOG_ERROR  # it would print a greeting
    warnings.filterwarnings("ignore", "ovphysx is in CPU-only mode")
    ovphysx.PhysX.set_cpu_mode(True)
    ovphysx.set_global_config(ovphysx.GlobalConfigKey.NUM_THREADS, 0)
    ovphysx.enable_default_log_output(False)
    physx, logger = ovphysx.PhysX(), logging.getLogger("ovphysx")
    ovphysx.enable_python_logging()
    logger.addHandler(errors := Errors())
    logger.propagate = False
    return physx, errors


class PhysxSimulator(Simulator):
    engine = PHYSX

    def __init__(self, physics: Physics) -> None:
        super().__init__(physics)
        self.physx, self.errors = runtime()
        self.folder, self.stage = TemporaryDirectory(prefix="rigidlint"), None
        stated = (world.setting(Quantity.STEP_RATE) for world in self.scene.worlds[:1])
        rate = next((value.si for value in stated if value and value.si >= 1), USUAL_RATE)
        self.step, self.steps = 1 / min(rate, HIGHEST_RATE), 0
        self.rows = {body.path: row for row, body in enumerate(self.scene.bodies)}
        self.torques = np.zeros((len(self.rows), 3))
        self.inverse_poses = np.linalg.inv(pose(physics.rotations, physics.positions))
        copied = {e for e in (*self.scene.bodies, *self.scene.joints) if "[" in e.path}
        self.untracked |= copied
        self.left_out += ["the motion of a point instancer's bodies"] * bool(copied)

    def groups(self, kind: Any, column: str) -> Iterator[tuple[list[str], list[Array]]]:
        with self.physx.read_sync(kind, [column], scope=ObjectScope.ALL) as result:
            for group in (g for g in result.groups if g.tensors and not g.is_delete):
                if group.is_array == (kind not in BODY_KINDS):  # or else it is an instancer
                    arrays = [tensor.numpy().copy() for tensor in group.tensors]
                    yield self.paths.get_path_strings(group.prim_list), arrays

    def column(self, name: str, table: Array) -> Array:
        """Fills in the rows of the bodies that PhysX has."""
        for kind in BODY_KINDS:
            for paths, (values,) in self.groups(kind, name):
                for path, value in zip(paths, values):
                    if path in self.rows:
                        table[self.rows[path]] = value
        return table

    def subject_of(self, words: str) -> Entity:
        scene = self.scene
        named = {
            e.path: e
            for e in (*scene.articulations, *scene.colliders, *scene.bodies, *scene.joints)
        }
        return next((named[path] for path in PRIM_PATH.findall(words) if path in named), scene)

    def load(self) -> Built:
        scene = self.scene
        self.start(Setup(drives="authored", has_speeds=True))
        masses = self.column("mass", np.full(len(self.rows), -1.0)) * scene.mass_unit
        self.advance(self.step)  # some things are refused only then
        freedoms = {
            path: len(axes)
            for group in self.groups(SimObjectType.ARTICULATION_JOINT, "jointPosition")
            for path, axes in zip(*group)
        }
        return Built(
            [Refusal(self.subject_of(words), words) for words in self.errors.drain()],
            {b: None if m < 0 else m for b, m in zip(scene.bodies, masses.tolist())},
            {joint: freedoms[joint.path] for joint in scene.joints if joint.path in freedoms},
        )

    def start(self, setup: Setup) -> None:
        self.detach()
        path, population = self.scene.native[PHYSX](setup, self.folder.name), ovstage.population
        self.stage = stage = ovstage.Stage("rigidlint")
        population.open_usd(stage, path, ordinal=1, domains=ovstage.PopulationDomain.PHYSICS)
        stage.advance_write_floor(ordinal=1).wait()
        self.physx.wait_task(self.physx.attach_ovstage(stage, read_ordinal=1))
        self.paths, self.steps, self.torques[:] = ovstage.PathDictionary(stage), 0, 0
        frames = self.physics.frames
        for (joint, axis), direction in zip(frames.axes, frames.direction):
            if joint.kind == "ball" and (push := setup.pushes.get(axis)):
                torque = direction * np.sign(push.speed) * push.effort * BALL_EFFORT_SHARE
                for end, sign in zip(joint.ends, (-1, 1)):
                    if end.body and end.body.kind == "dynamic":
                        self.torques[self.rows[end.body.path]] += sign * torque

    def apply_torques(self) -> None:
        unit = self.scene.mass_unit * self.scene.length_unit.si**2
        for kind in BODY_KINDS:
            with self.physx.write_sync(kind, "wrench") as session:
                for group in (
                    g for g in session.groups if g.tensors and g.tensors[0].shape[0] == g.prim_count
                ):
                    wrenches = np.zeros((group.prim_count, 9), np.float32)  # force, torque, point
                    for wrench, path in zip(wrenches, self.paths.get_path_strings(group.prim_list)):
                        wrench[3:6] = (
                            self.torques[self.rows[path]] / unit if path in self.rows else 0
                        )
                    group.tensors[0].assign(wrenches)
                    session.commit_sync(group)

    def advance(self, seconds: float) -> float:
        for _ in range(count := max(round(seconds / self.step), 1)):
            if self.torques.any():
                self.apply_torques()
            self.physx.step_sync(self.step)
        self.steps += count
        return self.steps * self.step

    def motions(self) -> Array:
        length, turns = self.scene.length_unit.si, np.zeros((len(self.rows), 4))
        positions = self.column("position", self.physics.positions / length) * length
        self.column("orientation", turns)
        rotations = quaternion_matrix(np.roll(turns, 1, axis=1))
        absent = ~turns.any(axis=1)
        rotations[absent] = self.physics.rotations[absent]
        return pose(rotations, positions) @ self.inverse_poses

    def detach(self) -> None:
        if stage := self.stage:
            self.stage = None
            if self.physx.is_stage_attached(stage):
                self.physx.wait_task(self.physx.detach_ovstage())
            stage.destroy()
        self.errors.drain()

    def close(self) -> None:
        self.detach()
        self.folder.cleanup()
