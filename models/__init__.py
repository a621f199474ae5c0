"""The shipped networks. Internal to Makiba."""

__all__: list[str] = []
