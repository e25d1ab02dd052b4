"""A domain file: roles, the pools of personas, scenarios and prompts."""

import os
from collections.abc import Mapping
from datetime import date
from functools import cache
from pathlib import Path
from typing import Self

from pydantic import Field, field_validator, model_validator

from spasm_hub.common.errors import SpasmError, suggest
from spasm_hub.common.hashing import derive_seed
from spasm_hub.common.languages import load_language, notice_missing_checks
from spasm_hub.common.settings import LanguageTag, Settings, Several, parse_settings, read_yaml
from spasm_hub.common.tables import column_name
from spasm_hub.corpus.identity import wording_id
from spasm_hub.corpus.manifest import DomainRecord
from spasm_hub.corpus.records import Briefing, Persona, Speaker
from spasm_hub.generation.localization import language_request, localized, translations
from spasm_hub.generation.pools import Pools, check_names
from spasm_hub.generation.prompts import PLACEHOLDER, fill
from spasm_hub.generation.scenarios import (
    Scenario,
    Scenarios,
    check_fields,
    field_names,
    fill_known,
    listing,
    read_scenarios,
)

SHIPPED = {path.stem: path for path in sorted(Path(__file__).parent.glob("domains/*.yaml"))}
# A domain's name becomes a config's name.
_RESERVED = {"default", "all", "ecp", "no_ecp", "personas", "sft", "kto"}
_RESERVED |= {"responder_sft", "responder_kto"}
_MOST_COUNTED = 50_000  # Combinations of fields. More are not gone through one by one.


class Roles(Settings):
    client: str
    responder: str


class Domain(Pools):
    """Its `fields` and `rules` are those of its personas."""

    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,59}$")
    description: str = ""
    language: LanguageTag | None = None
    roles: Roles
    questions: dict[str, str] = Field(default_factory=dict)
    persona_template: str = ""
    scenarios: Scenarios = Field(default_factory=list)
    client_prompt: str
    client_reminder: str
    responder_prompt: str
    responder_reminder: str
    opening_cues: Several[str] = Field(min_length=1)

    @field_validator("name")
    @classmethod
    def _is_free(cls, name: str) -> str:
        if name in _RESERVED or name.endswith("_no_ecp"):
            raise ValueError(f"'{name}' is the name of another config; choose a different one.")
        return name

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        of_persona, of_scenario = list(self.values()), field_names(self.scenarios)
        check_names("questions", list(self.questions), of_persona)
        if self.fields and not self.persona_template:
            raise ValueError("persona_template: needed to turn the fields into a description.")
        if clash := [name for name in of_scenario if name in (*of_persona, "persona", "scenario")]:
            raise ValueError(f"scenarios: the name '{clash[0]}' is taken. Rename that field.")
        for key, allowed in (
            ("persona_template", of_persona),
            ("client_prompt", ["persona", "scenario", *of_scenario]),
            ("client_reminder", []),
            ("responder_prompt", ["scenario", *of_scenario]),
            ("responder_reminder", []),
            ("opening_cues", of_scenario),
        ):
            check_names(key, PLACEHOLDER.findall(str(getattr(self, key))), allowed)
        if "{persona}" not in self.client_prompt:
            raise ValueError("client_prompt: put {persona} where the description belongs.")
        if isinstance(self.scenarios, list):
            needed = self.needed_fields()
            for number, scenario in enumerate(self.scenarios, 1):
                check_fields(scenario, needed, f"scenarios: number {number}")
        return self

    def needed_fields(self) -> list[str]:
        """The scenario's fields that the prompts and cues name."""
        named = PLACEHOLDER.findall(
            f"{self.client_prompt}{self.responder_prompt}{self.opening_cues}"
        )
        return [name for name in dict.fromkeys(named) if name not in ("persona", "scenario")]

    def with_scenarios(self, scenarios: str | list[Scenario]) -> Domain:
        """With a recipe's scenarios, listed or in a table, in place of its own."""
        listed = read_scenarios(scenarios) if isinstance(scenarios, str) else scenarios
        origin = f"domain {self.name}, with the recipe's scenarios"
        return parse_settings(Domain, vars(self) | {"scenarios": listed}, origin)

    def in_language(self, tag: str | None) -> Domain:
        """As it is played in that language, or with None in its own."""
        if wanted := tag or self.language:
            notice_missing_checks(wanted)
        if not tag:
            return self
        if self.language and load_language(self.language).code == load_language(tag).code:
            return self.model_copy(update={"language": tag})
        texts = vars(self) | {"language": tag}
        if _has_shipped_prompts(self):
            texts |= translations(tag).get(self.name, {})
            if self.scenarios != load_domain(self.name).scenarios:  # A user's own stay as written.
                texts["scenarios"] = self.scenarios
        # Personas and scenarios may be in another language, which a model tends to follow.
        for key in ("client_reminder", "responder_reminder"):
            texts[key] = f"{texts[key].strip()} {language_request(tag)}"
        return parse_settings(Domain, texts, f"domain {self.name}")

    def describe(self, fields: Mapping[str, str]) -> str:
        return fill(self.persona_template, fields)

    def most_personas(self, by_template: bool = True) -> int:
        """How many distinct ones it can give: exact for small pools, else an upper bound."""
        if (bound := self.most_combinations()) > _MOST_COUNTED:
            return bound
        return len({*map(self.describe if by_template else str, self.combinations())})

    def brief(
        self,
        persona: Persona | None,
        dialogue_index: int = 0,
        scenario: Mapping[str, str] | None = None,
        first_speaker: Speaker = "client",
    ) -> Briefing:
        """Each system prompt closes with its role reminder. A persona's cues all differ."""
        texts, scenario = localized("dialogue", self.language), scenario or {}
        description = persona.description if persona else texts["no_persona"]
        values = {**scenario, "persona": description, "scenario": listing(scenario)}
        first_cue = derive_seed(wording_id(persona.description)) if persona else 0
        cue = self.opening_cues[(first_cue + dialogue_index) % len(self.opening_cues)]
        cue = fill_known(cue, values) or texts["plain_cue"]
        if dialogue_index >= len(self.opening_cues):
            cue = fill(texts["numbered_cue"], {"cue": cue, "number": dialogue_index + 1})
        client = [fill_known(self.client_prompt, values)]
        if scenario and not self._places_scenario():
            client.append(fill(texts["scenario"], values))
        # A responder's greeting stands where the cue would.
        if first_speaker == "responder" and cue != texts["plain_cue"]:
            client.append(fill(texts["later_cue"], {"cue": cue}))
        responder = fill_known(self.responder_prompt, values)
        return Briefing(
            client_prompt="\n\n".join([*client, self.client_reminder.strip()]),
            responder_prompt=f"{responder}\n\n{self.responder_reminder.strip()}",
            opening_cue=cue,
            language=self.language,
        )

    def _places_scenario(self) -> bool:
        """Whether the prompts decide who is told what. If not, the client is told it all."""
        prompts = self.client_prompt + self.responder_prompt
        return "{scenario}" in prompts or bool(self.needed_fields())

    def record(self) -> DomainRecord:
        return DomainRecord(
            description=self.description.strip(),
            language=self.language,
            client_role=self.roles.client,
            responder_role=self.roles.responder,
            pool_sizes={name: len(values) for name, values in self.values().items()},
        )


def load_domain(source: str | os.PathLike[str]) -> Domain:
    """A shipped domain by name, or a user's by path."""
    name = os.fspath(source)
    if name in SHIPPED:
        return _shipped(name)
    if not (path := Path(name).expanduser()).is_file():
        raise SpasmError(
            f"'{name}' is neither a domain file nor a shipped domain. {suggest(name, SHIPPED)}"
        )
    return _read(path)


def plain_domain(name: str = "plain") -> Domain:
    """A user and an assistant, with no more said about either."""
    given = read_yaml(Path(__file__).with_name("plain_domain.yaml"))
    return parse_settings(Domain, given | {"name": name}, f"domain {name}")


def _has_shipped_prompts(domain: Domain) -> bool:
    """False for a user's edited copy, whose changes a translation would undo."""
    if domain.name not in SHIPPED:
        return False
    others = {"scenarios", "description", "questions", "persona_template", *Pools.model_fields}
    return domain.model_dump(exclude=others) == _shipped(domain.name).model_dump(exclude=others)


@cache
def _shipped(name: str) -> Domain:
    return _read(SHIPPED[name])


def _read(path: Path) -> Domain:
    given = {key: value for key, value in read_yaml(path).items() if value is not None}
    _refuse_unquoted(given, f"In domain {path}: ")
    # The rows are taken in, so that a stored or published domain is whole and reads no file.
    table = given.get("scenarios")
    if isinstance(table, dict) and table.keys() == {"file"}:
        table = table["file"]
    if isinstance(table, str):
        given["scenarios"] = read_scenarios(path.parent / Path(table).expanduser())
    return parse_settings(Domain, {"name": column_name(path.stem)} | given, f"domain {path}")


def _refuse_unquoted(value: object, place: str) -> None:
    """A domain holds only text and numbers, and YAML reads some bare words as other things."""
    if isinstance(value, bool | date):
        raise SpasmError(
            f"{place.rstrip('.')}: YAML reads a bare yes, no, on, off, true, false or date as "
            f"something other than text ({value}). Put it in quotes."
        )
    if isinstance(value, list):
        for item in value:
            _refuse_unquoted(item, place)
    elif isinstance(value, dict):
        for key, item in value.items():
            _refuse_unquoted(key, place)
            _refuse_unquoted(item, f"{place}{key}.")
