"""Pictures in, sightings out. Knows no game rules. Internal to Makiba."""

__all__: list[str] = []
