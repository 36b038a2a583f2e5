"""Imports USD files into Newton: `newton_probe.py FILE...`. Prints one line of JSON per file."""

import json
import sys
import warnings

import newton

for path in sys.argv[1:]:
    builder = newton.ModelBuilder()
    try:
        with warnings.catch_warnings(record=True, action="always") as said:
            builder.add_usd(path)
            if builder.body_mass and min(builder.body_mass) < 0.01:  # finalizing compiles kernels
                builder.finalize(device="cpu")
        result = {
            "warnings": " ".join(str(warning.message) for warning in said),
            "refusal": None,
            "shapes": builder.shape_count,
            "gravity": list(map(float, builder.gravity)),
            "filtered": len(builder.shape_collision_filter_pairs),
        }
    except ValueError as error:
        result = {"refusal": str(error)}
    print(json.dumps({"path": path, **result}), flush=True)
