"""Teaching photos in, a profile out. Internal to Makiba."""

__all__: list[str] = []
