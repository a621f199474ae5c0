"""Scripted games on film, for tests and the demo."""

__all__: list[str] = []
