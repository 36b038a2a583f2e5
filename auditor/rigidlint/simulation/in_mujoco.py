"""MuJoCo, with the user's own model or with one that is rebuilt from the scene graph."""

import re
from collections.abc import Mapping
from copy import copy
from typing import Any

import mujoco
import numpy as np

from rigidlint.physics import Physics
from rigidlint.scene import Array, Axis, Body, Entity, Pose
from rigidlint.scene.engines import MUJOCO
from rigidlint.scene.poses import matrix_quaternion, pose
from rigidlint.scene.setups import NativeModel, Push, Setup
from rigidlint.simulation.rebuilding import Freedom, Layout, Rebuilder
from rigidlint.simulation.simulator import Built, Refusal, Simulator

Disable, Warned = mujoco.mjtDisableBit, mujoco.mjtWarning
DIVERGED = Warned.mjWARN_BADQACC, Warned.mjWARN_BADQVEL, Warned.mjWARN_BADQPOS
OUT_OF_MEMORY = Warned.mjWARN_CONTACTFULL, Warned.mjWARN_CNSTRFULL
SHAKE = 1e-8  # an explicit step that is unstable stays calm for as long as nothing moves
ALL_BITS = 2**31 - 1
SETTLING_SECONDS = 0.01  # in which what stands on the ground touches it
PUSH_SECONDS = 0.1  # in which a push would bring an axis to its speed


def own_layout(physics: Physics, native: NativeModel) -> Layout:
    model, freedoms = native.model, {}
    for joint, axis in physics.frames.axes:
        if (row := native.rows.get(joint)) is not None:
            along = axis.direction.si if joint.kind == "ball" else (1.0,)
            freedoms[axis] = Freedom(row, along)
    return Layout(native.spec, model, [native.rows[b] for b in physics.scene.bodies], freedoms)


def with_floor(spec: Any, floor: Pose) -> Any:
    spec = spec.copy()
    spec.worldbody.add_geom(
        mujoco.MjSpec().default,  # not the model's own defaults
        type=mujoco.mjtGeom.mjGEOM_PLANE,
        size=(0, 0, 1),
        pos=floor[:3, 3],
        quat=matrix_quaternion(floor[:3, :3]),
        contype=ALL_BITS,
        conaffinity=ALL_BITS,
    )
    return spec.compile()


class MujocoSimulator(Simulator):
    engine = MUJOCO

    def __init__(self, physics: Physics) -> None:
        super().__init__(physics)
        self.is_rebuilt = MUJOCO not in self.scene.native
        self.starts = dict(zip((a for _, a in physics.frames.axes), physics.frames.coordinate))
        self.previous_handler = mujoco.get_mju_user_warning()
        mujoco.set_mju_user_warning(lambda message: None)  # or it writes a log into the folder

    def load(self) -> Built:
        physics, scene = self.physics, self.scene
        if not self.is_rebuilt:
            self.layout = self.pinned = own_layout(physics, scene.native[MUJOCO])
        else:
            rebuilder = Rebuilder(physics, pins_bases=True)
            self.left_out, self.untracked = rebuilder.left_out, rebuilder.untracked
            try:
                self.layout = self.pinned = rebuilder.run()
            except (ValueError, mujoco.FatalError) as error:
                words = str(error).removeprefix("Error: ").partition("\n")[0]
                return Built([Refusal(self.subject_of(str(error)), words)], {}, {}, can_run=False)
        self.untracked |= {j for j, axis in physics.frames.axes if axis not in self.layout.freedoms}
        self.start(Setup())
        self.advance(SETTLING_SECONDS)
        if any(self.data.warning[kind].number for kind in OUT_OF_MEMORY):
            words = "its memory is too small for its contacts and constraints, so some are dropped"
            return Built([Refusal(scene, words)], {}, {}, can_run=False)
        return Built([], {}, {})  # the graph and the model are made one from the other

    def subject_of(self, error: str) -> Entity:
        """By the name that a rebuilt model gives it."""
        if not (named := re.search(r"'(body|axis)(\d+)'", error)):
            return self.scene
        row = int(named[2])
        return self.scene.bodies[row] if named[1] == "body" else self.physics.frames.axes[row][0]

    def start(self, setup: Setup) -> None:
        self.layout = self.pinned
        if setup.floor is None:
            self.model = model = copy(self.layout.model)
        else:
            if self.is_rebuilt:
                self.layout = Rebuilder(self.physics, pins_bases=False).run()
            self.model = model = with_floor(self.layout.spec, setup.floor)
        self.data = data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, data)
        self.inverse_poses = np.linalg.inv(self.poses())
        if model.nkey:
            mujoco.mj_resetDataKeyframe(model, data, 0)
        data.time = 0
        switches = {
            Disable.mjDSBL_AUTORESET: False,  # after which a model that has diverged looks calm
            Disable.mjDSBL_GRAVITY: setup.has_gravity,
            Disable.mjDSBL_CONTACT: setup.has_contacts,
            Disable.mjDSBL_ACTUATION: setup.drives != "off",
            Disable.mjDSBL_SPRING: setup.drives != "off",
        }
        model.opt.disableflags |= sum(int(bit) for bit, is_on in switches.items() if not is_on)
        data.qvel = data.qvel * setup.has_speeds + SHAKE * setup.is_shaken
        if setup.drives == "aimed":
            self.aim(setup.targets)
        self.place(data, setup.positions)
        if setup.pushes:
            self.push(setup.pushes)
        mujoco.mj_kinematics(model, data)

    def place(self, data: Any, positions: Mapping[Axis, float]) -> None:
        for axis, position in positions.items():
            if (freedom := self.layout.freedoms.get(axis)) and len(freedom.along) == 1:
                at, travel = self.model.jnt_qposadr[freedom.joint], position - self.starts[axis]
                data.qpos[at] = self.model.qpos0[at] + freedom.along[0] * travel

    def aim(self, targets: Mapping[Axis, float]) -> None:
        """Gives each servo the control with which it exerts no force in that pose."""
        model, data, posed = self.model, self.data, copy(self.data)
        self.place(posed, targets)
        mujoco.mj_fwdPosition(model, posed)
        data.ctrl[:] = 0
        for row in range(model.nu) if model.nu == len(model.actuator_gainprm) else ():
            servo = model.actuator(row)
            (offset, pull), gain = servo.biasprm[:2], servo.gainprm[0]
            if servo.biastype[0] == mujoco.mjtBias.mjBIAS_AFFINE and pull and gain:
                control = -(offset + pull * posed.actuator_length[row]) / gain
                if servo.dyntype[0] != mujoco.mjtDyn.mjDYN_INTEGRATOR:
                    data.ctrl[row] = control
                if servo.actnum[0] == 1:
                    data.act[servo.actadr[0]] = control

    def push(self, pushes: Mapping[Axis, Push]) -> None:
        """Stops are soft in proportion to a freedom's own inertia, so the effort is too."""
        model = self.model
        model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        model.dof_frictionloss[:] = model.tendon_frictionloss[:] = 0
        mujoco.mj_fwdPosition(model, self.data)
        for axis, push in pushes.items():
            joint, along = self.layout.freedoms[axis]
            dofs = model.jnt_dofadr[joint] + np.arange(len(along))
            units = (np.arange(model.nv) == dofs[:, None]).astype(float)
            mujoco.mj_solveM(model, self.data, responses := np.empty_like(units), units)
            inertias = 1 / responses[:, dofs].diagonal() + push.followers_inertia
            model.dof_damping[dofs] = inertias / PUSH_SECONDS
            self.data.qfrc_applied[dofs] += model.dof_damping[dofs] * along * push.speed

    def advance(self, seconds: float) -> float:
        model, data = self.model, self.data
        for _ in range(max(round(seconds / model.opt.timestep), 1)):
            if data.warning.number[list(map(int, DIVERGED))].any():
                break
            mujoco.mj_step(model, data)
        mujoco.mj_kinematics(model, data)
        return float(data.time)

    def poses(self) -> Array:
        rows = self.layout.bodies
        return pose(self.data.xmat[rows].reshape(-1, 3, 3), self.data.xpos[rows])

    def motions(self) -> Array:
        return self.poses() @ self.inverse_poses

    def travels(self) -> Mapping[Axis, float]:
        travel = (self.data.qpos - self.model.qpos0)[self.model.jnt_qposadr]
        freedoms = self.layout.freedoms.items()
        return {
            axis: along[0] * travel[joint] for axis, (joint, along) in freedoms if not along[1:]
        }

    def divergence(self) -> tuple[Entity, float] | None:
        model, data = self.model, self.data
        if not any(data.warning[kind].number for kind in DIVERGED):
            return None
        row = model.dof_jntid[np.nan_to_num(np.abs(data.qvel), nan=np.inf).argmax()]
        freedoms = self.layout.freedoms
        joints = (
            j for j, a in self.physics.frames.axes if a in freedoms and freedoms[a].joint == row
        )
        body: Body = self.scene.bodies[self.layout.bodies.index(model.jnt_bodyid[row])]
        return next(joints, body), float(data.time)

    def close(self) -> None:
        mujoco.set_mju_user_warning(self.previous_handler)
