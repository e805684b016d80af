"""Finds the plug-ins that Python packages install. A plug-in's code is imported only when it is asked for."""

from collections import defaultdict
from importlib.metadata import EntryPoint, entry_points

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.base.wording import listed_with_and
from crosscut.ranking.plugins.calling import describe_failure

GROUP = "crosscut.plugins"


class InstalledPlugins:
    """The entry points of `GROUP`. Each has the name of its plug-in, and refers to its class or to an instance."""

    def __init__(self) -> None:
        self._entries: dict[str, list[EntryPoint]] = defaultdict(list)
        for entry in entry_points(group=GROUP):
            self._entries[entry.name].append(entry)
        self.names = sorted(self._entries)

    def package(self, name: str) -> str:
        """Names the package that installs a plug-in, with its version."""
        entries = self._entries[name]
        return printable(listed_with_and([f"{one.dist.name} {one.dist.version}" for one in entries if one.dist]))

    def load(self, name: str) -> object:
        entry, *others = self._entries[name]
        if others:
            raise CrosscutError("more than one package has that name for a plug-in; uninstall all but one")
        try:
            loaded = entry.load()
            plugin = loaded() if isinstance(loaded, type) else loaded
        except (Exception, SystemExit) as error:
            raise CrosscutError(describe_failure(error)) from error
        if (own_name := getattr(plugin, "name", name)) != name:
            raise CrosscutError(f"its `name` is {own_name!r}, and its entry point must have the same")
        return plugin
