"""How a person writes, as far as it can be counted. Models misjudge this by eye."""

from typing import NamedTuple, Self

from spasm_hub.common.languages import ENGLISH, load_language
from spasm_hub.common.text import words
from spasm_hub.generation.prompts import fill, prompts

_FEWEST_FOR_A_HABIT = 3  # Messages, before a share of questions says anything.


class WritingHabits(NamedTuple):
    shortest: int  # In words. The middle half of the messages lies between these two.
    longest: int
    traits: tuple[str, ...]

    @classmethod
    def of(cls, messages: list[str]) -> Self:
        lengths = sorted(len(words(text.replace("'", "").replace("’", ""))) for text in messages)
        count, quarter = len(messages), len(messages) // 4
        questions = sum("?" in text or "？" in text for text in messages)
        found = {
            "lower_case": 2 * sum(text.lstrip()[:1].islower() for text in messages) > count,
            "no_stop": 2 * sum(text.rstrip()[-1:].isalnum() for text in messages) > count,
            "questions": count >= _FEWEST_FOR_A_HABIT and 2 * questions >= count,
        }
        traits = tuple(name for name, has in found.items() if has)
        return cls(max(lengths[quarter], 1), max(lengths[-1 - quarter], 1), traits)

    def describe(self, language: str | None) -> str:
        """In English where our other prompts are."""
        translations = prompts("real_personas")["habits"]
        texts = translations.get(load_language(language).code, translations[ENGLISH])
        span = "about" if self.shortest == self.longest else "between"
        return " ".join(fill(texts[name], self._asdict()) for name in (span, *self.traits))
