"""Findings for every command: their records, one builder, one suppression step, one wording."""
