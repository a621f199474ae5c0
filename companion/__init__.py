"""The games, their storage, the pages and the command line. Internal to Makiba."""

__all__: list[str] = []
