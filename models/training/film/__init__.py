"""Scripted games on film, for tests and the demo."""

from models.training.film.film import Film

__all__ = ["Film"]
