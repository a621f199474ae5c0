"""The set-up wizard and the taught tables. All add to the one blueprint."""

from companion.web.wizard import cameras, cards, cows, live, network_camera, phone, profiles, view
from companion.web.wizard.session import blueprint

__all__ = ["blueprint", "cameras", "cards", "cows", "live", "network_camera", "phone", "profiles", "view"]
