"""What the new-game form and the board show of the tutor: which table this is, and its questions about cards."""

from flask.typing import ResponseReturnValue
from pydantic import BaseModel, StrictInt

from companion.tutor import Tutor
from companion.web.api import read_json
from companion.web.context import services
from companion.web.wizard import wording
from companion.web.wizard.session import blueprint

blueprint.add_app_template_global(wording.table_fault)


class _Answer(BaseModel):
    question: StrictInt
    choice: StrictInt | None


@blueprint.app_template_global()
def tutor() -> Tutor:
    return services().tutor


@blueprint.app_template_global()
def has_taught_tables() -> bool:
    return bool(services().profiles.active or services().profiles.entries())


@blueprint.post("/answer")
def answer_card() -> ResponseReturnValue:
    """Any paired device may, as with any other tap in a game."""
    tap = read_json(_Answer)
    services().tutor.answer(tap.question, tap.choice)
    return {}
