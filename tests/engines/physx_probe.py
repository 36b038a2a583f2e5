"""Loads USD files in PhysX and steps them: `physx_probe.py STEPS FILE...`.

Prints one line of JSON per file. It runs in a process of its own, since PhysX brings its own USD.
"""

import json
import logging
import sys

import ovphysx
import ovstage
from ovphysx.samples.python_samples.schema_support import physx_schema_paths
from ovphysx.types import ObjectScope, SimObjectType

STEP = 1 / 60
COLUMNS = [
    *("position", "orientation", "mass", "inertia", "centerOfMassPosition"),
    *("centerOfMassOrientation", "shapeCount", "staticFriction", "dynamicFriction"),
]


class Log(logging.Handler):
    def __init__(self):
        super().__init__()
        self.lines = []

    def emit(self, record):
        self.lines.append(f"{record.levelname}: {record.getMessage()}")


def rows(physx, stage, kind, columns):
    """By path, each column's value."""
    found, paths = {}, ovstage.PathDictionary(stage)
    for column in columns:
        with physx.read_sync(kind, [column], scope=ObjectScope.ALL) as result:
            for group in (g for g in result.groups if g.tensors and not g.is_delete):
                tensors = [tensor.numpy() for tensor in group.tensors]
                values = tensors if group.is_array else tensors[0]
                for path, value in zip(paths.get_path_strings(group.prim_list), values):
                    found.setdefault(path, {})[column] = value.tolist()
    return found


def bodies(physx, stage):
    links = rows(physx, stage, SimObjectType.ARTICULATION_LINK, COLUMNS)
    found = rows(physx, stage, SimObjectType.RIGID_BODY, COLUMNS) | links
    return {path: body | {"articulated": path in links} for path, body in found.items()}


def probe(physx, path, steps):
    stage = ovstage.Stage("probe")
    ovstage.population.open_usd(stage, path, ordinal=1, domains=ovstage.PopulationDomain.ALL)
    stage.advance_write_floor(ordinal=1).wait()
    physx.wait_task(physx.attach_ovstage(stage, read_ordinal=1))
    start = bodies(physx, stage)
    for _ in range(steps):
        physx.step_sync(STEP)
    joints = rows(physx, stage, SimObjectType.ARTICULATION_JOINT, ["jointPosition"])
    result = {"start": start, "end": bodies(physx, stage)}
    result["joints"] = {path: joint["jointPosition"] for path, joint in joints.items()}
    physx.wait_task(physx.detach_ovstage())
    stage.destroy()
    return result


def main(steps, *paths):
    schemas = [*physx_schema_paths(), ovphysx.newton_schema_root()]
    ovstage.population.register_usd_schemas(list(map(str, schemas)))
    ovphysx.PhysX.set_cpu_mode(True)
    physx, log = ovphysx.PhysX(), Log()
    ovphysx.enable_default_log_output(False)
    ovphysx.enable_python_logging()
    logging.getLogger("ovphysx").addHandler(log)
    for path in paths:
        result = probe(physx, path, int(steps))
        ovphysx.flush_log()
        print(json.dumps({"path": path, "log": log.lines, **result}), flush=True)
        log.lines = []
    physx.destroy()


if __name__ == "__main__":
    main(*sys.argv[1:])
