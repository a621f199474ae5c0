"""The rule sets: pure, immutable, no I/O and no imports from the rest of Makiba."""

__all__: list[str] = []
