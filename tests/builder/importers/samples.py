"""Small dialogues that the tests of several layouts share."""

from pathlib import Path

from tests.support.recipes import lines

CASES = Path(__file__).with_name("cases")
RIVER = lines("Name a river.", "The Danube.")
HELLO = lines("Hi", "Hello")
GREETING = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
NO = {"role": "assistant", "content": "No"}


def answered(*texts):
    """Lines that the responder starts."""
    return lines("", *texts)[1:]


def counts(found):
    return {reason: entry.count for reason, entry in found.items()}
