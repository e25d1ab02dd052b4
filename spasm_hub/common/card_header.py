"""The YAML header of a Hub card."""

from huggingface_hub import CardData, DatasetCard, DatasetCardData
from huggingface_hub.repocard import REGEX_YAML_BLOCK

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.settings import parse_yaml


def split_card(card: str) -> tuple[CardData, str]:
    """The header and the text. A broken header raises `YAMLError`, `ValueError` or `TypeError`."""
    if not (block := REGEX_YAML_BLOCK.search(card)):
        return DatasetCardData(), card
    try:
        return DatasetCardData(**parse_yaml(block[2], "")), card[block.end() :]
    except SpasmError, TypeError:
        # The Hub's reader takes more than ours, such as a key given twice, but is far slower.
        parsed = DatasetCard(card)
        return parsed.data, parsed.text
