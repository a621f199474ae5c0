"""QR codes for pages."""

import segno
from markupsafe import Markup


def svg(text: str) -> Markup:
    """An inline picture that scales to its box: black on white in either theme, since scanners need that."""
    code = segno.make_qr(text, error="m")
    return Markup(code.svg_inline(dark="#000", light="#fff", omitsize=True, svgclass="qr", lineclass=None))
