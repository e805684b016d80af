"""Takes the terminal's answers out of its input. Textual would read one that it does not know as key presses."""

import re

_ANSWER = re.compile(r"\x1b(?:\[[?>][\d;]*[cS]|\[6;\d+;\d+t|\[[03]n|(?:P[01]\$r|P>\||_G)[^\x1b]*\x1b\\)")
_UNFINISHED_ANSWER = re.compile(r"\x1b(?:\[[?>][\d;]*|\[6;[\d;]*|\[[03]|(?:P[01>]|_G)[^\x1b]*\x1b?)\Z")
_KEY_OR_ANSWER = re.compile(r"\x1b(?:\[6?|P|_)?\Z")  # Escape and some other keys begin as answers do.

_KEY_SECONDS = 0.1
_ANSWER_SECONDS = 3.0


class AnswerFilter:
    """An answer may come at any time, between keys, and in several parts."""

    def __init__(self) -> None:
        self._held = ""
        self._held_since = 0.0

    def feed(self, data: str, now: float) -> tuple[str, list[str]]:
        """Returns the keys and the answers. What may be the start of an answer is held back."""
        data = self._held + data
        answers, keys = _ANSWER.findall(data), _ANSWER.sub("", data)
        unfinished = _UNFINISHED_ANSWER.search(keys) or _KEY_OR_ANSWER.search(keys)
        held = unfinished[0] if unfinished else ""
        if held != data or not self._held:
            self._held_since = now
        self._held = held
        return keys.removesuffix(held), answers

    def overdue(self, now: float) -> str:
        """Returns what was held back and has proved to be a key. An answer that never ends is dropped."""
        is_answer = _UNFINISHED_ANSWER.match(self._held)
        if now - self._held_since < (_ANSWER_SECONDS if is_answer else _KEY_SECONDS):
            return ""
        held, self._held = self._held, ""
        return "" if is_answer else held
