"""What can be set for a language mind, as `mind.NAME`."""

from pydantic import field_validator

from ..declared import DataFile, Declared, declare


class AskingOptions(Declared):
    """How any language mind is asked."""

    system: str | DataFile | None = declare(
        None, "your own system prompt, put in front of the society's: text, or @FILE", whole=True
    )
    reasoning: bool = declare(False, "ask for reasons before the answer")
    attempts: int = declare(3, "tries before an answer is recorded as missing", ge=1, le=10)
    concurrency: int = declare(32, "requests in flight at once", ge=1, le=1024, transport=True)
    give_up: bool = declare(True, "stop a study in which nearly every early answer fails", transport=True)

    @field_validator("system")
    @classmethod
    def _read_file(cls, value: str | DataFile | None) -> str | DataFile | None:
        if isinstance(value, str) and value.startswith("@"):
            value = DataFile.read(value[1:])
        if value is not None and not text_of(value):
            raise ValueError(f"mind.system={value} is empty")
        return value


class LanguageOptions(AskingOptions):
    """The same for a model, with how it samples."""

    temperature: float = declare(1.0, "sampling temperature", ge=0, le=5)
    thinking: bool | None = declare(None, "the model's own thinking mode; none is off wherever it can be switched")
    reply_tokens: int | None = declare(None, "longest reply; none is 512, or 32,768 if it thinks", ge=1, le=200_000)
    constrain: bool = declare(True, "hold the model to valid answers; it is never held while it thinks")
    exact: bool = declare(False, "draw a choice from the exact probabilities of its options, and record them")


def text_of(prompt: str | DataFile) -> str:
    return (prompt.text if isinstance(prompt, DataFile) else prompt).strip()
