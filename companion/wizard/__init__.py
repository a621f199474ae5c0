"""The set-up wizard behind its pages: what it has been shown so far, and the phone that may be its camera."""

__all__: list[str] = []
