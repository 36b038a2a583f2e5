"""Adapters that turn each format into the scene graph. They translate, and never judge."""
