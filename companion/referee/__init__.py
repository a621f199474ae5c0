"""Decides what sightings mean for a game of Ushikoro. Pure: no I/O, and time is passed in."""

__all__: list[str] = []
