"""Words and sentences in any script, from ICU's segmenter, and text that is safe to store."""

import re
import unicodedata
from itertools import accumulate, pairwise
from string import punctuation

from icu4py.breakers import SentenceBreaker, WordBreaker

_LOCALE = "root"  # ICU picks a dictionary by script, so no language need be known.
_AS_SPACE = bytes(
    32 if chr(byte) in punctuation or byte in (*range(32), 127) else byte for byte in range(256)
)
_BEYOND_LATIN = re.compile("[^\x00-\x7fÀ-ÖØ-öø-ÿŒœ]")
_TYPOGRAPHY = re.compile("[‘’“”–—…]")
# ICU ends a sentence at "Dr." and a list's "2.", and not before a small letter, as chat has it.
_NO_STOP = re.compile(
    r"\.(?:(?<=\b[DMJS]r\.)|(?<=\bMs\.)|(?<=\b[MS]r[as]\.)|(?<=\bSt\.)|(?<=\bProf\.)|(?<=\bvs\.)"
    r"|(?<=\b[a-zA-Z]\.[a-zA-Z]\.)"
    r"|(?<=^\d\.)|(?<=^\d\d\.)|(?<=[.!?] \d\.))|[?!](?=[a-z0-9_]+[=(])",
    re.M,
)
_STOP = re.compile(r"\.(?=[\"”')]*\s)")
_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))"
_CONTROL = re.compile(rf"{_ESCAPE_SEQUENCE}|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85]")


def sentences(text: str) -> list[str]:
    marked = _STOP.sub("!", _NO_STOP.sub("_", text)).encode(errors="replace").decode()
    # ICU's own offsets count UTF-16 units.
    spans = pairwise(accumulate(map(len, SentenceBreaker(marked, _LOCALE)), initial=0))
    return [sentence for start, end in spans if (sentence := text[start:end].strip())]


def words(text: str) -> list[str]:
    """In lower case, and split at ASCII punctuation too: "it's" is "it" and "s"."""
    if not text.isascii():
        text = _TYPOGRAPHY.sub(" ", text)
    if text.isascii() or not _BEYOND_LATIN.search(text):
        # ICU would find the same words, four times as slowly, and a build does this to every line.
        return _spaced(text).split()
    segments = WordBreaker(_spaced(unicodedata.normalize("NFKC", text)), _LOCALE)
    return [segment for segment in segments if segment[0].isalnum()]


def clean_text(text: str) -> str:
    """Without terminal escapes and control characters; half a surrogate pair becomes U+FFFD."""
    if text.isprintable():
        return text
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _CONTROL.sub("", _LINE_END.sub("\n", whole))


def shortened(text: str, most: int) -> str:
    """At most this many characters, of which the last is "…" if any were cut."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def counted(number: int, noun: str = "", plural: str = "") -> str:
    """Such as "1 line" or "1,200 lines"."""
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}" if noun else f"{number:,}"


def _spaced(text: str) -> str:
    return text.casefold().encode(errors="replace").translate(_AS_SPACE).decode()
