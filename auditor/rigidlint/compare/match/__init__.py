"""Puts two scenes into a common frame and pairs their bodies. The result is a frozen `Pairing`."""
