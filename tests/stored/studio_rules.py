from rigidlint import Fault, rule


@rule("warning", family="studio", yields_to=("mass-invalid", "units-missing"))
def too_heavy_to_lift(scene, physics, *, limit=25.0):
    """A loose prop is heavier than the robots can lift."""
    for body in scene.bodies:
        mass = physics.mass_of(body)
        if body.kind == "dynamic" and body not in physics.graph.jointed and mass > limit:
            yield Fault(
                body,
                f"It weighs {mass:.3g} kg, and the grippers hold {limit:g} kg.",
                hint="make it lighter, or make it kinematic.",
                about=body.inertial.mass,
            )
