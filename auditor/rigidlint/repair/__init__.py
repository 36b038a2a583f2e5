"""Repairs: choosing them, placing them in files, trying them on drafts, and writing those."""
