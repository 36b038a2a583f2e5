"""Imports USD files into Newton: `newton_probe.py FILE...`. Prints one line of JSON per file."""

import json
import sys

import newton

for path in sys.argv[1:]:
    builder = newton.ModelBuilder()
    try:
        builder.add_usd(path)
        result = {
            "refusal": None,
            "shapes": builder.shape_count,
            "gravity": list(map(float, builder.gravity)),
            "filtered": len(builder.shape_collision_filter_pairs),
        }
    except ValueError as error:
        result = {"refusal": str(error)}
    print(json.dumps({"path": path, **result}), flush=True)
