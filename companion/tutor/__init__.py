"""What Makiba learns about a table during play: which one it is, its cards, its fields and, if untaught, its cows."""

from companion.tutor.tutor import Tutor

__all__ = ["Tutor"]
