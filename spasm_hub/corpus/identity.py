"""A persona's id. Its first half is the split key, which alone decides the persona's split.

Published datasets depend on these values, so this file has its own fixed rules for words and
sentences: a new version of the segmenter must not move a persona.
"""

import re
import unicodedata
from functools import lru_cache
from string import punctuation

from spasm_hub.common.hashing import digest

SPLIT_KEY_LENGTH = 12
_WRITTEN_PREFIX = 16

_SENTENCE_BREAK = re.compile(r"(?<=[.!?。！？])\s+|\n+")
_PUNCTUATION_AS_SPACE = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))
_OTHER_PUNCTUATION = re.compile("[‘’“”–—。]")
# Punctuation that changes a fact: C++, C#, A-, <30k, -5, 3.5, 1/2, 5%, age >= 30.
_SIGN = re.compile(
    r"(?=[-+#%–*<>!=~./])(?:(?<=\w)[+#%]+|(?<=\b[a-z0-9])[-–*](?![\w-])|(?<=\bab)[-–](?![\w-])"
    r"|[<>!]?=(?= ?\W?\d)|[<>~](?= ?\W?\d)|(?<![\w+-])[-+](?=[$£€]?\d)|(?<=\d)[./](?=\d))"
)
_LABELLED = re.compile(r"[^:.]{1,40}: *\S")
_HEADING = re.compile(r"#.*|.*[:?][*_\s\[{]*|\W*\w+(?: \w+)?[*_\s]*")
_BULLET = re.compile(r"[-*•] ")


@lru_cache(maxsize=1024)  # A persona stands in many rows, and a simulator gets it with each turn.
def persona_id(description: str) -> str:
    """The same for any case, spacing or plain punctuation, and for any order of whole sentences.

    Signs count, and so does the order of lines under headings. They change only the second half.
    """
    wording = wording_id(description)
    parts = _parts(unicodedata.normalize("NFKC", description).casefold())
    is_ordered = _order_matters(parts)
    if not (is_ordered or any(map(_SIGN.search, parts))):
        return wording
    spelt = (_SIGN.sub(lambda sign: f" sign{sign[0].encode().hex()} ", part) for part in parts)
    details = list(filter(None, map(_words, spelt)))
    details = details if is_ordered else sorted(details)
    return split_key(wording) + digest(details)[SPLIT_KEY_LENGTH:]


@lru_cache(maxsize=1024)
def wording_id(description: str) -> str:
    """Blind to all punctuation and order. It is the whole id in runs and datasets of format 1."""
    return digest(sorted(filter(None, map(_words, _parts(description)))))


def split_key(id_: str) -> str:
    return id_[:SPLIT_KEY_LENGTH]


def written_id(key: str, dialogue_id: str, description: str) -> str:
    """For a persona that was written from a dialogue, whose split key it keeps.

    Its middle tells one person's dialogues apart, and its end ties it to the description.
    """
    return rewritten_id(f"{key}{dialogue_id}", description)


def rewritten_id(id_: str, description: str) -> str:
    """A written persona's id once its description has changed, as by redaction."""
    prefix = id_[:_WRITTEN_PREFIX]
    return prefix + digest(prefix, wording_id(description))[_WRITTEN_PREFIX:]


@lru_cache(maxsize=1024)
def is_written_id(id_: str, description: str) -> bool:
    return len(id_) > _WRITTEN_PREFIX and id_ == rewritten_id(id_, description)


def is_id_of(id_: str, description: str) -> bool:
    """Whether a stored id, of any format, belongs to this description."""
    return (
        id_ == wording_id(description)
        or id_ == persona_id(description)
        or is_written_id(id_, description)
    )


def _order_matters(parts: list[str]) -> bool:
    """With two headings, such as "Likes:" and "Dislikes:", a line's place is part of its sense."""
    if all(_LABELLED.match(part) and not _HEADING.fullmatch(part) for part in parts):
        return False
    headings = [
        part
        for part, following in zip(parts, [*parts[1:], ""], strict=True)
        if _LABELLED.match(part)
        or _HEADING.fullmatch(part)
        or (_BULLET.match(following) and not _BULLET.match(part))
    ]
    return len(headings) >= 2


def _parts(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_BREAK.split(text) if (sentence := part.strip())]


def _words(text: str) -> str:
    if not text.isascii():
        text = _OTHER_PUNCTUATION.sub(" ", unicodedata.normalize("NFKC", text))
    spaced = text.casefold().encode(errors="replace").translate(_PUNCTUATION_AS_SPACE)
    return " ".join(spaced.decode().split())
