"""Flask-Babel, fed from one .po file for each area of the product, in the language each device asks for."""

from functools import cache
from io import BytesIO
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import NullTranslations, Translations
from flask import Flask, has_request_context, request
from flask_babel import Babel, Domain, get_locale

__all__: list[str] = []

LANGUAGES = {"en": "English", "ja": "日本語"}
TRANSLATIONS = Path(__file__).parent.parent / "translations"


def init_babel(app: Flask) -> None:
    babel = Babel(app, locale_selector=language)
    babel.domain_instance = _MergedDomain()


def language() -> str:
    """The language chosen on this device, or else its browser's favourite among ours."""
    if not has_request_context():
        return "en"
    chosen = request.cookies.get("language", "")
    if chosen in LANGUAGES:
        return chosen
    accepted = (tag.replace("_", "-").split("-")[0].lower() for tag, quality in request.accept_languages if quality)
    return next((code for code in accepted if code in LANGUAGES), "en")


def read_catalogs(code: str) -> dict[Path, Catalog]:
    paths = sorted((TRANSLATIONS / code).glob("*.po"))
    return {path: read_po(BytesIO(path.read_bytes()), locale=code, abort_invalid=True) for path in paths}


@cache
def _translations(code: str) -> Translations:
    """Compiled in memory, so that there is no .mo file to go stale."""
    merged = Catalog(locale=code, fuzzy=False)
    for catalog in read_catalogs(code).values():
        for message in catalog:
            if message.id:
                merged.add(message.id, message.string, context=message.context)
    compiled = BytesIO()
    write_mo(compiled, merged)
    compiled.seek(0)
    return Translations(compiled)


class _MergedDomain(Domain):  # type: ignore[misc]
    def get_translations(self) -> NullTranslations:
        locale = get_locale()
        return _translations(locale.language if locale else "en")
