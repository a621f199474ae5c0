"""The scene generator and the training code. Not part of the wheel."""

__all__: list[str] = []
