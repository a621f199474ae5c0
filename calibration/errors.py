"""What goes wrong in teaching or with a profile, in a form that pages can translate."""


class CalibrationError(Exception):
    """`code` is stable and `values` fill its translation; `str()` is one English line naming the file."""

    def __init__(self, code: str, message: str, **values: str | int) -> None:
        super().__init__(message)
        self.code = code
        self.values = values


class TeachingError(CalibrationError):
    """The teaching photos cannot make a profile."""


class ProfileError(CalibrationError):
    """A profile file cannot be read or written."""
