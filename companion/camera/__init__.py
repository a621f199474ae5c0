"""From the camera's frames to moves on the table."""

from companion.camera.worker import Camera

__all__ = ["Camera"]
