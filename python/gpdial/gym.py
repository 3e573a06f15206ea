"""The simulator as a Gymnasium environment. Importing this registers "gpdial/Dialogue-v0"."""

from collections.abc import Sequence
from typing import Any, Literal

import gymnasium
import numpy as np
from numpy.typing import NDArray

from gpdial import _core
from gpdial._arguments import Path, Settings, encode_path, format_assignments

Observation = NDArray[np.float32]
Step = tuple[Observation, float, bool, bool, dict[str, Any]]


class DialogueEnv(gymnasium.Env[Observation, int]):
    """An episode is one dialogue, from the user's first turn.

    `config` is a config, or with `data` a benchmark task such as "env3-CR". `features` names the feature groups that
    are observed. With the test users, `reset(seed=n)` and the resets after it meet the same users as `eval --seed n`.

    A deep copy or a pickle holds the config, the catalogue and the episode under way, and continues independently.
    """

    def __init__(
        self,
        config: Path = "restaurants",
        *,
        data: Path | None = None,
        rules: Literal["default", "benchmark"] | None = None,
        users: Literal["training", "test"] = "training",
        features: Sequence[str] = (),
        settings: Settings | None = None,
        render_mode: None = None,
    ) -> None:
        if users not in ("training", "test"):
            raise _core.Error(f'users must be "training" or "test", not {users!r}')
        self._test_users = users == "test"
        self._config = _core.Config(
            encode_path(config), encode_path(data), rules or "", format_assignments(settings), self._test_users
        )
        self._feature_groups = [features] if isinstance(features, str) else list(features)
        self._stream: int | None = None
        self._dialogue_index = 0
        self._episode_actions: list[int | str] = []
        self._create_environment()
        self.action_names = self._environment.action_names()
        self.action_space = gymnasium.spaces.Discrete(len(self.action_names))
        self.observation_space = gymnasium.spaces.Box(
            -1, _core.Playground.largest_feature, self._features.shape, np.float32
        )

    def _create_environment(self) -> None:
        self._environment = _core.Playground(self._config, self._test_users, self._feature_groups)
        self._features = self._environment.features()
        self._mask = self._environment.mask()

    def __getstate__(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if key not in ("_environment", "_features", "_mask")}
        return state | {"_config": _core.encode_config(self._config)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The seed, the dialogue's index and the actions determine the simulator's state, so this replays them."""
        vars(self).update(state, _config=_core.decode_config(state["_config"]), _episode_actions=[])
        self._create_environment()
        if self._stream is not None:
            self._environment.start(self._stream, self._dialogue_index)
        for action in state["_episode_actions"]:
            self._apply_action(action)

    def _apply_action(self, action: int | str) -> tuple[float, bool]:
        """Returns the reward, and whether the dialogue has ended."""
        reward, ended, at_turn_limit = (
            self._environment.say(action) if isinstance(action, str) else self._environment.step(action)
        )
        self._episode_actions.append(action if isinstance(action, str) else int(action))
        return reward, ended or at_turn_limit

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or self._stream is None:
            stream, dialogue_index = int(self.np_random.integers(2**63)) if seed is None else seed, 0
        else:
            stream, dialogue_index = self._stream, self._dialogue_index + 1
        self._environment.start(stream, dialogue_index)
        self._stream, self._dialogue_index, self._episode_actions = stream, dialogue_index, []
        return self._features.copy(), {"action_mask": self._mask.copy()}

    def step(self, action: int | str) -> Step:
        """Takes an action's number, or a whole system act such as `request(food)`. A masked action wastes the turn.

        The turn limit is part of the task and pays the final reward, so it terminates: `truncated` is always False.
        """
        reward, terminated = self._apply_action(action)
        info: dict[str, Any] = {"action_mask": self._mask.copy()}
        if terminated:
            info["ending"] = self._environment.ending()
            info["is_success"] = info["ending"] == "success"
        return self._features.copy(), reward, terminated, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        return self._mask.astype(np.bool_)

    @property
    def heard(self) -> list[tuple[str, float]]:
        """The N-best list of scored acts for the user's last turn."""
        return self._environment.heard()

    @property
    def said(self) -> str:
        """The system's last act."""
        return self._environment.said()

    @property
    def context(self) -> dict[str, str]:
        """The user attributes that a bot receives before the dialogue."""
        return dict(self._environment.context())

    def advice(self) -> int:
        """The handcrafted policy's action. The benchmark's has actions of its own, and this is the nearest allowed."""
        return self._environment.advice()


gymnasium.register("gpdial/Dialogue-v0", entry_point="gpdial.gym:DialogueEnv")
