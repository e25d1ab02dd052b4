"""The manifest's account of how a build's rows were made, gathered from all its inputs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import yaml

from spasm_hub.builder.importers.built import ImportedDataset
from spasm_hub.builder.inputs import BuildInput
from spasm_hub.builder.redacting import redact_record
from spasm_hub.builder.runs import MergedRuns
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import digest
from spasm_hub.common.progress import notice
from spasm_hub.common.settings import parse_settings
from spasm_hub.corpus.dataset_settings import DatasetSettings, Splits
from spasm_hub.corpus.manifest import DomainFile, Filter, Source, file_sha256
from spasm_hub.corpus.redaction import Policy
from spasm_hub.corpus.usage import Coverage, Tally, Usage
from spasm_hub.runs.accounts import total_coverage, total_tallies, total_usage

TallyCounts = Counter[tuple[str, str, str | None]]  # By stage, reason and history.


def merged_settings(inputs: Sequence[BuildInput], overrides: dict[str, Any]) -> DatasetSettings:
    """Where the inputs differ in a setting, only an override decides."""
    chosen = {key: value for key, value in overrides.items() if value is not None}
    for key in overrides.keys() - chosen.keys():
        # A run with no filter, or with the usual redaction, must not get another run's unasked.
        unset_counts = key in ("where", "redact")
        values = _distinct(
            vars(DatasetSettings(**run.settings or {}))[key]
            for run in inputs
            if (run.settings or unset_counts) and not (key == "where" and run.is_dataset)
        )
        values = [value for value in values if unset_counts or value is not None]
        if len(values) > 1:
            shown = "; ".join("not set" if value is None else str(value) for value in values)
            raise SpasmError(f"The runs differ in dataset.{key} ({shown}). Choose with --{key}.")
        if values:
            chosen[key] = values[0]
    settings = parse_settings(DatasetSettings, chosen, "the dataset's settings")
    splits = _keeping_held_out(settings.splits, inputs, overrides.get("splits") is not None)
    return settings.model_copy(update={"splits": splits})


def _keeping_held_out(splits: Splits, inputs: Sequence[BuildInput], is_named: bool) -> Splits:
    """Personas that were written from a dataset's held-out dialogues never reach `train`."""
    for source in _sources(inputs):
        if source.held_out and (problem := splits.shortfall(source.held_out)):
            if is_named:
                raise SpasmError(
                    f"These splits would train on personas that were written from held-out "
                    f"dialogues of {source.name}: {problem}."
                )
            notice(f"A share is raised to keep people of {source.name} held out: {problem}.")
            splits = splits.at_least(source.held_out)
    return splits


def _sources(inputs: Sequence[BuildInput]) -> list[Source]:
    """Each once, also where one input has its dialogues and another has personas from them."""
    found = [source for run in inputs for source in run.sources]
    for record in (record for run in inputs for record in run.datasets.values()):
        found += ImportedDataset(**record).manifest.sources
    merged: dict[tuple[str | None, ...], Source] = {}
    for source in _distinct(found):
        key = source.name, source.license, source.credit
        merged[key] = merged.get(key, source).with_personas(source.personas_by, source.held_out)
    return list(merged.values())


class Provenance:
    """Made once the rows have been read, which shows what the inputs have in common."""

    def __init__(self, runs: MergedRuns) -> None:
        self._inputs = runs.inputs
        self._accounts = [run.account for run in runs.inputs]
        imported = {}
        for run in runs.inputs:
            for build_id, record in run.datasets.items():
                dataset = imported[build_id] = ImportedDataset(**record)
                dataset.shares_dialogues |= run in runs.overlapping
        self._datasets = [imported[build_id] for build_id in sorted(imported)]
        self._manifests = [dataset.manifest for dataset in self._datasets]

    def records(self) -> dict[str, Any]:
        recipes = [record.recipe for run in self._inputs for record in run.recipes]
        recipes += [recipe for manifest in self._manifests for recipe in manifest.recipes]
        holders: list[Any] = [*self._manifests, *self._inputs]
        return {
            "recipes": sorted(_distinct(recipes), key=digest),
            "domains": dict(_distinct(pair for one in holders for pair in one.domains.items())),
            "sources": _sources(self._inputs),
            "usage": self._usage(),
            "coverage": self._coverage(),
        }

    def licenses(self, chosen: str | None) -> list[str]:
        """The chosen one, and that of each recipe and dataset behind the rows."""
        recipes = [record.recipe for run in self._inputs for record in run.recipes]
        stated = [recipe.get("dataset", {}).get("license") for recipe in recipes]
        stated += [license for manifest in self._manifests for license in manifest.licenses]
        return sorted({license for license in (chosen, *stated) if license})

    def filters(self) -> list[Filter]:
        found = {repr(one): one for manifest in self._manifests for one in manifest.filters}
        return list(found.values())

    def tallies(self, counted: TallyCounts) -> list[Tally]:
        """`counted` is what this build kept out and redacted."""
        own = _counts(total_tallies(self._accounts)) + counted
        counts = self._combined(own, [_counts(manifest.tallies) for manifest in self._manifests])
        return [
            Tally.model_validate(dict(zip(Tally.model_fields, (*key, counts[key]), strict=True)))
            for key in sorted(counts, key=repr)
        ]

    def write_domains(self, folder: Path, policy: Policy, found: list[str]) -> list[DomainFile]:
        """Each domain as a file that a recipe can name, so that others can run it again."""
        names = {name for run in self._inputs for name in run.domain_names}
        latest = [pair for run in self._inputs for pair in run.domain_contents.items()]
        earlier = [pair for dataset in self._datasets for pair in dataset.domain_files]
        earlier += [
            (content["name"], content)
            for run in self._inputs
            for record in run.recipes
            for content in record.domain_files.values()
        ]
        versions: dict[str, list[str]] = defaultdict(list)
        for name, content in (*_distinct(latest), *_distinct(earlier)):
            text = _domain_text(redact_record(content, kinds := list[str](), policy))
            if name in names and text not in versions[name]:
                versions[name].append(text)
                found += kinds
        files = []
        for name, texts in sorted(versions.items()):
            for number, text in enumerate(texts, 1):
                path = f"domains/{name}{f'-{number}' if number > 1 else ''}.yaml"
                (folder / path).parent.mkdir(exist_ok=True)
                (folder / path).write_bytes(text.encode())
                files.append(DomainFile(name=name, path=path, sha256=file_sha256(folder / path)))
        return files

    def _combined[T](self, own: Counter[T], of_datasets: list[Counter[T]]) -> Counter[T]:
        """A dataset that shares dialogues with another input shares its counts too."""
        parts = list(zip(self._datasets, of_datasets, strict=True))
        for dataset, counts in parts:
            own = own | counts if dataset.shares_dialogues else own
        return sum((counts for dataset, counts in parts if not dataset.shares_dialogues), own)

    def _usage(self) -> list[Usage]:
        own = _usage_counts(total_usage(self._accounts))
        counts = self._combined(own, [_usage_counts(m.usage) for m in self._manifests])
        fields: dict[tuple[str, ...], dict[str, Any]] = {}
        for (role, model, name, *served), count in sorted(counts.items()):
            entry = fields.setdefault((role, model), {"input_tokens": 0, "output_tokens": 0})
            if served:
                entry.setdefault(name, {})[served[0]] = count
            else:
                entry[name] = count
        return [Usage(role=role, model=model, **entry) for (role, model), entry in fields.items()]

    def _coverage(self) -> Coverage | None:
        own, others = total_coverage(self._accounts), [m.coverage for m in self._manifests]
        if not any(others):
            return own
        # Of those that share dialogues, the one that is furthest along stands for all.
        parts = list(zip(self._datasets, others, strict=True))
        shared = [own, *(coverage for dataset, coverage in parts if dataset.shares_dialogues)]
        furthest = max(filter(None, shared), key=lambda coverage: coverage.made, default=None)
        apart = [coverage for dataset, coverage in parts if not dataset.shares_dialogues]
        known = [coverage for coverage in (furthest, *apart) if coverage]
        return Coverage(
            planned=sum(coverage.planned for coverage in known),
            made=sum(coverage.made for coverage in known),
            failed=sum((Counter(coverage.failed) for coverage in known), Counter[str]()),
            clusters=[cluster for coverage in known for cluster in coverage.clusters],
        )


def _distinct[T](values: Iterable[T]) -> list[T]:
    """In an order that does not depend on the one given."""
    found = {repr(value): value for value in values}
    return [found[key] for key in sorted(found)]


def _counts(tallies: Iterable[Tally]) -> TallyCounts:
    return Counter({(tally.stage, tally.reason, tally.history): tally.count for tally in tallies})


def _usage_counts(usages: Iterable[Usage]) -> Counter[tuple[str, ...]]:
    counts = Counter[tuple[str, ...]]()
    for usage in usages:
        for name, count in usage.model_dump(exclude={"role", "model", "served"}).items():
            counts[usage.role, usage.model, name] = count
        for served, count in usage.served.items():
            counts[usage.role, usage.model, "served", served] = count
    return counts


class _DomainDumper(yaml.SafeDumper):
    """Writes a prompt of several lines as a block, as a person would."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_DomainDumper.add_representer(str, _DomainDumper.represent_str)


def _domain_text(content: dict[str, Any]) -> str:
    given = {key: value for key, value in content.items() if value not in (None, "", [], {})}
    return yaml.dump(given, Dumper=_DomainDumper, sort_keys=False, allow_unicode=True, width=100)
