"""A trained policy, and conversations with it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from gpdial import _core
from gpdial._arguments import Path, Settings, encode_path, format_assignments, resolve_config_path, to_json, to_yaml
from gpdial._core import Reply


class Agent:
    """A policy file, or "handcrafted" or "random" with a config. Any number of threads may share one.

    `config` moves it to another domain, and `catalogue` replaces its rows with a table of the same columns.
    """

    #: If it came from `train`, what `gpdial train --json` prints.
    training: dict[str, Any]

    def __init__(
        self,
        policy: Path,
        *,
        config: Path | None = None,
        catalogue: Path | None = None,
        settings: Settings | None = None,
    ) -> None:
        self._load(
            encode_path(policy), b"", encode_path(config), encode_path(catalogue), format_assignments(settings), {}
        )

    def _load(
        self, name: str, file: bytes, config: str, catalogue: str, settings: list[str], training: dict[str, Any]
    ) -> None:
        self._source = (name, resolve_config_path(config), resolve_config_path(catalogue), settings)
        self._file = file
        self._loaded = _core.Loaded(name, file, config, catalogue, settings)
        self._loaded.prepare()
        self.training = training

    @classmethod
    def _from_training(cls, file: bytes, training: dict[str, Any]) -> "Agent":
        agent = cls.__new__(cls)
        agent._load("the trained policy", file, "", "", [], training)
        return agent

    def conversation(self, *, context: Mapping[str, object] | None = None, explain: bool = False) -> "Conversation":
        return Conversation(self, context=context, explain=explain)

    def schema(self) -> dict[str, Any]:
        """The JSON Schema of what `Conversation.hear_json` takes from an external NLU."""
        schema: dict[str, Any] = json.loads(self._loaded.schema())
        return schema

    def save(self, path: Path) -> None:
        """Writes a policy file. Training can be resumed from it only if this agent came straight from `train`."""
        file = self._file or self._loaded.encode()
        if not file:
            raise _core.Error("only a learned policy can be saved")
        _core.save_policy(encode_path(path), file)

    def __getstate__(self) -> tuple[Any, ...]:
        name, *rest = self._source
        file = self._loaded.encode()
        return (name, file, *(("", "", []) if file else rest), self.training)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._load(*state)


class Conversation:
    """One conversation with one user. Bad input raises `Error`, and changes nothing.

    A pickle holds the whole agent. `save` gives a short text without it, to pass back as `saved`.
    """

    def __init__(
        self,
        agent: Agent,
        saved: str | None = None,
        *,
        context: Mapping[str, object] | None = None,
        explain: bool = False,
    ) -> None:
        self.agent = agent
        self._explain = explain
        self._conversation = _core.Talk(agent._loaded, saved or "", explain)
        if context is not None:
            self.set_context(context)

    def start(self) -> Reply:
        """The greeting. Calling this is optional, and resets the state."""
        return self._conversation.start()

    def hear(self, text: str) -> Reply:
        return self._conversation.hear(text)

    def hear_texts(self, texts: Sequence[tuple[str, float]]) -> Reply:
        """A speech recogniser's N-best texts, each with its score."""
        return self._conversation.hear_texts(texts)

    def hear_acts(self, acts: str | Sequence[tuple[str, float]]) -> Reply:
        """One act such as `inform(food="thai")`, or an N-best list of acts with scores."""
        return self._conversation.hear_acts([(acts, 1.0)] if isinstance(acts, str) else acts)

    def hear_json(self, turn: str | Mapping[str, Any]) -> Reply:
        """An object with the `text`, `texts`, `acts` or `rasa` of the message protocol."""
        return self._conversation.hear_json(turn if isinstance(turn, str) else to_json(turn))

    def set_context(self, context: Mapping[str, object]) -> None:
        self._conversation.set_context([(name, to_yaml(value)) for name, value in context.items()])

    def save(self) -> str:
        return self._conversation.save()

    def __getstate__(self) -> tuple[Agent, str, bool]:
        return self.agent, self.save(), self._explain

    def __setstate__(self, state: tuple[Agent, str, bool]) -> None:
        self.agent, saved, self._explain = state
        self._conversation = _core.Talk(self.agent._loaded, saved, self._explain)
