"""The one error that callers see."""

from hermes_memory_os.base.installation import Command, upgrade_advice
from hermes_memory_os.base.language import Language, Words

DOCTOR = Command("doctor")
UPGRADE = Words(
    f"{upgrade_advice().en} If that does not help, use Hermes 0.16 to 0.22.",
    f"{upgrade_advice().zh}若仍不行，请使用 Hermes 0.16 至 0.22。",
)


class MemoryOSError(Exception):
    """A failure with a stable ``code``. The message says what happened, whether anything changed, and what to do.

    A message that names a tool, an argument or a command comes with `for_person`, which the console shows in its place.
    """

    def __init__(self, code: str, message: str, zh: str = "", *, for_person: Words | None = None) -> None:
        super().__init__(code, message, zh)
        self.code = code
        self.words = Words(message, zh or message)
        self.for_person = for_person

    def __str__(self) -> str:
        return self.words.en

    def in_language(self, language: Language) -> str:
        return self.words.in_language(language)

    def as_result(self) -> dict[str, str]:
        return {"error": self.words.en, "code": self.code}
