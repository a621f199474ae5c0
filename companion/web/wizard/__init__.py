"""The set-up wizard, the next-day check and the profiles page. Each module adds its routes to the one blueprint."""

from companion.web.wizard import cameras, check, looking, network_camera, phone, profiles, steps
from companion.web.wizard.session import blueprint

__all__ = ["blueprint", "cameras", "check", "looking", "network_camera", "phone", "profiles", "steps"]
