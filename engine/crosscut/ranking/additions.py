"""Brings what is not built in into a registry: a collection's imported vectors, and plug-ins.

This module is imported only once something asks for a name that is not built in, or for all the names.
"""

import threading
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import printable
from crosscut.domain.additions import ImportedVectors, require_setting_name
from crosscut.domain.recipe import BUILT_IN
from crosscut.ranking.channels.imported import ImportedChannel
from crosscut.ranking.plugins.adapters import adapted
from crosscut.store.vector_store import imported_channels

if TYPE_CHECKING:
    from crosscut.ranking.plugins.installed import InstalledPlugins
    from crosscut.ranking.registry import Registry


class Additions:
    def __init__(self, registry: "Registry") -> None:
        self._registry, self._lock = registry, threading.RLock()
        self._imported: dict[str, ImportedChannel] = {}
        self._unusable: set[str] = set()  # imported channels whose name is taken
        self.plugins: dict[str, object] = {}  # each plug-in that was loaded, by its name
        self._passed: set[str] = set()  # plug-ins that came through the API
        self._tried: dict[str, str | None] = {}  # for each installed plug-in that was loaded, what went wrong

    def add_plugin(self, plugin: object) -> None:
        """Adds a plug-in that was passed to the API. It takes the place of an installed one of the same name."""
        with self._lock:
            part = adapted(plugin, self._imported_channel)
            self._registry.add(part)
            self._passed.add(part.name)
            self.plugins[part.name] = plugin

    def load(self, names: Iterable[str]) -> None:
        """Makes these channels and controls known if they can be found. Raises if one belongs to a broken plug-in."""
        with self._lock:
            self._follow_imports()
            for name in names:
                if name in self._unusable:
                    raise CrosscutError(_clash(name))
                if not self._registry.has(name):
                    self._load_owner_of(name)

    def load_all(self) -> dict[str, str]:
        """Makes everything known. Returns a message for each name that cannot be used."""
        with self._lock:
            self._follow_imports()
            problems = {name: self._load_installed(name) for name in self._installed.names if name not in self._passed}
            problems |= {name: _clash(name) for name in self._unusable}
            return {name: problem for name, problem in problems.items() if problem}

    def installed_names(self) -> list[str]:
        return self._installed.names

    def require_free(self, name: str) -> None:
        """Refuses a name that imported vectors cannot have. That of other imported vectors is allowed."""
        require_setting_name("channel", name)
        with self._lock:
            self._follow_imports()
            if name in self._installed.names:
                raise CrosscutError(f"an installed plug-in is named {name}: choose another name")
            if name not in self._imported and (self._registry.is_reserved(name) or name in BUILT_IN):
                raise CrosscutError(f"a channel, a control or a built-in recipe is named {name}: choose another name")

    @cached_property
    def _installed(self) -> "InstalledPlugins":
        from crosscut.ranking.plugins.installed import InstalledPlugins

        return InstalledPlugins()

    def _follow_imports(self) -> None:
        """Another process may have imported, replaced or deleted a channel since the last call."""
        registry, sources = self._registry, self._registry.sources
        if sources is None:
            return
        records: dict[str, ImportedVectors] = {}
        if sources.folder.is_collection():
            records = imported_channels(sources.user_data())
        for name in [name for name, channel in self._imported.items() if records.get(name) != channel.record]:
            registry.remove_channel(self._imported.pop(name))
        self._unusable = {name for name in records.keys() - self._imported.keys() if registry.is_reserved(name)}
        for name in records.keys() - self._imported.keys() - self._unusable:
            self._imported[name] = ImportedChannel(name, records[name], sources.folder)
            registry.add(self._imported[name])

    def _imported_channel(self, name: str) -> ImportedChannel:
        with self._lock:
            self._follow_imports()
            if name not in self._imported:
                raise CrosscutError(f"it needs `crosscut import vectors FILE --name {printable(name)}`")
            return self._imported[name]

    def _load_owner_of(self, name: str) -> None:
        """Loads the plug-in of this name or, for a control such as NAME_depth, any whose name it starts with."""
        installed = self._installed.names
        owners = [name] if name in installed else [one for one in installed if name.startswith(f"{one}_")]
        problems = [self._load_installed(owner) for owner in owners if owner not in self._passed]
        if not self._registry.has(name) and (problem := next(filter(None, problems), None)):
            raise CrosscutError(problem)

    def _load_installed(self, name: str) -> str | None:
        if name not in self._tried:
            try:
                plugin = self._installed.load(name)
                self._registry.add(adapted(plugin, self._imported_channel))
                self.plugins[name] = plugin
                self._tried[name] = None
            except CrosscutError as error:
                package = self._installed.package(name)
                self._tried[name] = printable(f"the plug-in {name}, of {package}, cannot be used: {error}")
        return self._tried[name]


def _clash(name: str) -> str:
    return f"imported vectors and something else are both named {name}: run `crosscut rename channel {name} NEW`"
