"""Derived quantities: shape integrals, mass resolution, the joint graph and overlap."""

from rigidlint.physics.model import Physics

__all__ = ["Physics"]
