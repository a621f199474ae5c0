"""What is made of past games: their figures, and their way in and out as files."""

__all__: list[str] = []
