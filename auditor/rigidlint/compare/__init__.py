"""Conversion QA: match two scenes, then compare them."""
