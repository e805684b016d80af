"""A setting that people can change: what it is called, what it does and which values it takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["anchor", "search"]
BOTH_KINDS: tuple[Kind, ...] = ("anchor", "search")

SWITCH = (False, True)
TENTHS = tuple(tenth / 10 for tenth in range(11))
LENGTHS = (0, 10, 15, 20, 30, 45, 60, 90, 120)


@dataclass(frozen=True, slots=True)
class Control:
    """`steps` are the values that the arrow keys go through. A control with none takes typed text.

    The fields after `zero` matter only to a control of a recipe.
    """

    name: str
    label: str
    help: str
    steps: Sequence[Any] = ()
    zero: str | None = None  # what to show in place of 0 or an empty text
    default: float | bool | str = 0.0  # used only if `Recipe` has no field of this name; it also sets the type
    kinds: Sequence[Kind] = BOTH_KINDS  # the kinds of query to which it applies
    in_pools: bool = True  # False if it chooses among targets, since every span of a pool is ranked
    indexed: bool | tuple[str, ...] = False  # whether the index can serve other values than the default, or which

    @property
    def description(self) -> str:
        """Its help, the names that it takes, and the kind of query if it applies to only one."""
        parts = [self.help]
        if names := [step for step in self.steps if isinstance(step, str)]:
            parts.append(f"One of: {', '.join(names)}.")
        if len(self.kinds) == 1:
            parts.append("For links only." if "anchor" in self.kinds else "For searches only.")
        return " ".join(parts)

    def allows_index(self, value: Any) -> bool:
        return self.indexed if isinstance(self.indexed, bool) else value in self.indexed

    def turned(self, value: Any, direction: int) -> Any:
        """The next step up or down. Names and switches wrap round, and numbers stop at the ends."""
        if isinstance(value, bool | str):
            position = self.steps.index(value) if value in self.steps else 0
            return self.steps[(position + direction) % len(self.steps)]
        further = [step for step in self.steps if (step - value) * direction > 0]
        return min(further, key=lambda step: abs(step - value), default=value)

    def shown(self, value: Any) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        if not value and self.zero:
            return self.zero
        return value if isinstance(value, str) else f"{value:g}"
