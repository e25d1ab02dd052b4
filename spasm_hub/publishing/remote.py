"""A Hub repo as it stands at one commit, and how its files compare with ours."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import HfApi, RepoFile
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError
from huggingface_hub.utils.sha import git_hash

from spasm_hub.corpus.dataset import BuiltDataset, open_commit
from spasm_hub.corpus.manifest import MANIFEST_NAME
from spasm_hub.dataset_card.card import CARD_NAME, read_card
from spasm_hub.publishing.retries import SILENCE_SECONDS, with_retries


@dataclass(frozen=True)
class LocalFile:
    """A shard on disk, with the hash that its build recorded, or a small file's bytes."""

    content: Path | bytes
    size: int
    sha256: str

    @classmethod
    def of(cls, content: bytes) -> LocalFile:
        return cls(content, len(content), sha256(content).hexdigest())

    def matches(self, remote: RepoFile | None) -> bool:
        """Compares by whichever hash the Hub keeps for the file; nothing is downloaded."""
        if remote is None or remote.size != self.size:
            return False
        if remote.lfs:
            return remote.lfs.sha256 == self.sha256
        if remote.xet_hash:
            return remote.xet_hash == _xet_hash(self.content)
        data = self.content if isinstance(self.content, bytes) else self.content.read_bytes()
        return remote.blob_id == git_hash(data, "sha256" if len(remote.blob_id) == 64 else "sha1")


def _xet_hash(content: Path | bytes) -> str:
    from hf_xet import hash_files

    with TemporaryDirectory() as folder:
        if isinstance(content, bytes):
            (path := Path(folder, "content")).write_bytes(content)
            content = path
        return hash_files([str(content)])[0].hash


@dataclass(frozen=True)
class Remote:
    repo_id: str
    private: bool
    commit: str | None = None  # None while the repo does not exist.
    gated: str | None = None
    files: dict[str, RepoFile] = field(default_factory=dict)

    @cached_property
    def dataset(self) -> BuiltDataset | None:
        """What an earlier push of ours left there."""
        if self.commit and MANIFEST_NAME in self.files:
            return open_commit(self.repo_id, self.commit)
        return None

    @cached_property
    def card(self) -> str | None:
        if CARD_NAME not in self.files:
            return None
        path = HfApi().hf_hub_download(
            self.repo_id, CARD_NAME, repo_type="dataset", revision=self.commit
        )
        return read_card(Path(path), self.repo_id)


def read_remote(repo_id: str) -> Remote | None:
    """The head of the main branch, or None if there is no such repo."""
    try:
        info = with_retries(lambda: HfApi().dataset_info(repo_id, timeout=SILENCE_SECONDS))
    except GatedRepoError:
        raise
    except RepositoryNotFoundError:
        return None
    files = list_files(info.id, str(info.sha))
    return Remote(info.id, bool(info.private), info.sha, info.gated or None, files)


def list_files(repo_id: str, commit: str) -> dict[str, RepoFile]:
    def listing() -> dict[str, RepoFile]:
        tree = HfApi().list_repo_tree(repo_id, recursive=True, revision=commit, repo_type="dataset")
        return {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}

    return with_retries(listing)
