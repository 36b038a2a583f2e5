"""The runs in which trials failed, cut down to what a page needs to play them back."""

from collections.abc import Iterable
from math import ceil

import numpy as np

from rigidlint.findings.records import Finding
from rigidlint.inspect.picture import rounded
from rigidlint.inspect.records import Replay
from rigidlint.physics.solids import LARGEST
from rigidlint.scene.poses import IDENTITY
from rigidlint.scene.setups import Setup
from rigidlint.simulation.bench import Bench
from rigidlint.simulation.outcomes import Failure

MOST_REPLAYS = 8  # in one asset
DIGITS = 5
TRIANGLES_PER_POSE = 4  # what one body in one frame is charged to the picture's budget
LEAST_FRAMES = 4  # a replay keeps about as many, whatever the budget


def conditions_of(setup: Setup) -> str:
    drives = {"authored": "drives as authored", "aimed": "drives holding", "off": "drives off"}
    words = [
        f"gravity {'on' if setup.has_gravity else 'off'}",
        f"contacts {'on' if setup.has_contacts else 'off'}",
        "drives sent to a target" if setup.targets else drives[setup.drives],
    ]
    return ", ".join(words + ["joints pushed"] * bool(setup.pushes))


def replay_of(bench: Bench, finding: Finding, failure: Failure, budget: int) -> Replay | None:
    """It ends before the engine diverged, after which its numbers are lost or reset."""
    if not (run := failure.run):
        return None
    recorded = run.motions[:-1] if run.divergence else run.motions
    is_sound = (np.abs(recorded) < LARGEST).all(axis=(1, 2, 3))
    if (count := int(np.cumprod(is_sound).sum())) < 2:
        return None
    moves = (np.abs(run.motions[:count] - IDENTITY) > 10.0**-DIGITS).any(axis=(0, 2, 3))
    rows = np.flatnonzero(moves).tolist()
    most_frames = max(budget // (TRIANGLES_PER_POSE * max(len(rows), 1)), LEAST_FRAMES)
    failed = int(np.abs(run.times[:count] - failure.time).argmin())
    frames = sorted({*range(0, count, ceil(count / most_frames)), failed, count - 1})
    motions = {
        bench.scene.bodies[row].path: [rounded(run.motions[f, row, :3].T, DIGITS) for f in frames]
        for row in rows
    }
    floor = run.setup.floor
    return Replay(
        finding.object,
        finding.message,
        conditions_of(run.setup),
        rounded(run.times[frames], DIGITS),
        frames.index(failed),
        motions,
        None if floor is None else rounded(floor[:3, 3], DIGITS),
    )


def replays_of(bench: Bench, findings: Iterable[Finding], budget: int) -> list[Replay]:
    failed = [
        (f, failure) for f in findings if (failure := bench.failures.get((f.object, f.message)))
    ]
    kept = [(finding, failure) for finding, failure in failed if failure.run][:MOST_REPLAYS]
    replays = (replay_of(bench, *pair, budget // len(kept)) for pair in kept)
    return list(filter(None, replays))
