"""The keys and values of text already read, with each shared prefix held once."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch

# The layers' keys and values. Each tensor ends in the dimensions [heads, tokens, width].
KVCache = list[torch.Tensor]


@dataclass(eq=False)
class _Node:
    tokens: list[int]
    tensors: KVCache
    parent: _Node | None
    children: dict[int, _Node] = field(default_factory=dict)  # By their first token.
    sessions: set[str | None] = field(default_factory=set)  # Those with a request that ends here.


class PrefixTree:
    def __init__(self) -> None:
        self.token_count = 0
        self._root = _Node([], [], None)
        # A parent always comes after its children, so the least recently used node is a leaf.
        self._by_age: OrderedDict[_Node, None] = OrderedDict()

    def known(self, tokens: list[int]) -> int:
        """The length of the longest stored prefix."""
        return sum(length for _, length in self._path(tokens))

    def read(self, tokens: list[int], tensors: KVCache) -> int:
        """Copies the longest stored prefix to the start of `tensors`, and returns its length."""
        total, last = 0, self._root
        for last, length in self._path(tokens):
            for tensor, stored in zip(tensors, last.tensors, strict=True):
                tensor[..., total : total + length, :] = stored[..., :length, :]
            total += length
        self._touch(last)
        return total

    def write(self, tokens: list[int], tensors: KVCache, session: str | None) -> None:
        """Stores the part of `tensors` that is new."""
        start, last = 0, self._root
        for node, length in list(self._path(tokens)):
            last = self._split(node, length) if length < len(node.tokens) else node
            start += length
        if start < len(tokens):
            new = _Node(tokens[start:], _copy(tensors, start, len(tokens)), last)
            last.children[tokens[start]] = new
            last = new
            self.token_count += len(new.tokens)
        last.sessions.add(session)
        self._touch(last)

    def release(self, session: str) -> None:
        """Drops what only this session used."""
        for node in list(self._by_age):
            node.sessions.discard(session)
            if not node.sessions and not node.children:
                self._drop(node)

    def trim(self, token_limit: int) -> None:
        while self.token_count > max(token_limit, 0):
            leaf = next(iter(self._by_age))
            if leaf.parent and leaf.parent is not self._root:
                leaf.parent.sessions |= leaf.sessions
            self._drop(leaf)

    def _path(self, tokens: list[int]) -> Iterator[tuple[_Node, int]]:
        node, start = self._root, 0
        while start < len(tokens) and tokens[start] in node.children:
            node = node.children[tokens[start]]
            length = _common_length(node.tokens, tokens[start : start + len(node.tokens)])
            yield node, length
            if length < len(node.tokens):
                return
            start += length

    def _split(self, node: _Node, length: int) -> _Node:
        """Gives the node a new parent that holds its first `length` tokens."""
        assert node.parent
        head = _Node(node.tokens[:length], _copy(node.tensors, 0, length), node.parent)
        node.parent.children[head.tokens[0]] = head
        node.tensors = _copy(node.tensors, length, len(node.tokens))
        node.tokens, node.parent = node.tokens[length:], head
        head.children[node.tokens[0]] = node
        return head

    def _touch(self, node: _Node) -> None:
        while node.parent:
            self._by_age[node] = None
            self._by_age.move_to_end(node)
            node = node.parent

    def _drop(self, leaf: _Node) -> None:
        assert leaf.parent
        del leaf.parent.children[leaf.tokens[0]], self._by_age[leaf]
        self.token_count -= len(leaf.tokens)


def _copy(tensors: KVCache, start: int, stop: int) -> KVCache:
    # A view would keep the rest alive.
    return [tensor[..., start:stop, :].clone() for tensor in tensors]


def _common_length(first: Sequence[int], second: Sequence[int]) -> int:
    if first == second:
        return len(first)
    differences = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
