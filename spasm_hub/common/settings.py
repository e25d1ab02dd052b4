"""Reading a YAML file into a strict model, with messages that name the key and the fix."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    model_validator,
)

from spasm_hub.common.errors import SpasmError, suggest

MAX_YAML_BYTES = 5_000_000
MAX_YAML_VALUES = 500_000
MAX_YAML_DEPTH = 32

T = TypeVar("T")
# For a choice among fixed lower-case words: `ECP` is `ecp`.
AnyCase = Annotated[
    T, BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
]


def _is_a_language_tag(tag: str) -> str:
    code, *rest = re.split("[-_]", tag.strip())
    if not re.fullmatch(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8}){0,3}", "-".join([code, *rest])):
        raise ValueError("give the language's code, such as es, zh or pt-BR.")
    return "-".join([code.lower(), *rest])


LanguageTag = Annotated[str, AfterValidator(_is_a_language_tag)]


class Settings(BaseModel):
    """Refuses unknown keys, naming the nearest valid one."""

    model_config = ConfigDict(
        frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, serialize_by_alias=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, data: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data if isinstance(data, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key '{key}'. {suggest(str(key), known)}")
        return data


class _Loader(yaml.CSafeLoader):
    """Refuses a key given twice, where PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_yaml_int(self, node: yaml.ScalarNode) -> Any:
        """YAML 1.1 would read the time 9:30 as 570, and the code 02134 as 1116."""
        return node.value if re.search(r"^0\d|:", node.value) else super().construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_yaml_int)


def _is_too_large(text: str | bytes) -> bool:
    """Parsing is far quicker than building, and never recurses."""
    nodes = depth = 0
    for event in yaml.parse(text, _Loader):
        nodes += isinstance(event, yaml.NodeEvent)
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if nodes > MAX_YAML_VALUES or depth > MAX_YAML_DEPTH:
            return True
    return False


def parse_yaml(text: str | bytes, origin: str) -> Any:
    too_large = SpasmError(
        f"{origin} is past the limit of {MAX_YAML_VALUES:,} values, {MAX_YAML_DEPTH} levels deep."
    )
    try:
        if _is_too_large(text):
            raise too_large
        data = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise SpasmError(f"{origin}{line} is not valid YAML: {error.problem}.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise SpasmError(f"{origin} is not YAML text in UTF-8: {error}") from error
    except RecursionError:
        raise too_large from None
    # Aliases can make a small file expand without bound.
    level, values = [data], 0
    for _ in range(MAX_YAML_DEPTH):
        nested = [node for node in level if isinstance(node, dict | list)]
        if (values := values + sum(map(len, nested))) > MAX_YAML_VALUES:
            break
        level = [x for node in nested for x in (node.values() if isinstance(node, dict) else node)]
        if not level:
            return data
    raise too_large


def read_yaml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_YAML_BYTES:
        raise SpasmError(f"{path} is past the limit of {MAX_YAML_BYTES // 10**6} MB for YAML.")
    data = parse_yaml(path.read_bytes(), str(path))
    if not isinstance(data, dict):
        raise SpasmError(f"{path} must hold `key: value` lines at its top level.")
    return data


def parse_settings[S: BaseModel](model: type[S], data: Any, origin: str) -> S:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # Input values are left out: one of them may be a key pasted in the wrong place.
        problems = [
            ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
            for problem in error.errors()[:5]
            if problem["type"] != "default_factory_not_called"
        ]
        details = "; ".join(problems).replace("Value error, ", "")
        raise SpasmError(f"In {origin}: {details}") from None


# One value may stand without brackets, and a repeated one counts once.
Several = Annotated[
    list[T],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(lambda values: list(dict.fromkeys(values))),
]
