"""Builds the explorer. Settings are checked here, before it takes over the terminal and errors can't be printed."""

from dataclasses import dataclass

from textual.binding import Binding

from crosscut import Collection, Progress
from crosscut.models.encoders.query_process import QueryEncoderProcess
from crosscut_tui.app import Explorer
from crosscut_tui.keys import keys_file, read_keymap
from crosscut_tui.main_screen import MainScreen
from crosscut_tui.screens.attention import AttentionScreen
from crosscut_tui.screens.bins import BinsScreen
from crosscut_tui.screens.confirm import ConfirmScreen
from crosscut_tui.screens.correcting import PreviewScreen, WordsScreen
from crosscut_tui.screens.history import HistoryScreen
from crosscut_tui.screens.marker import MarkerScreen
from crosscut_tui.screens.recipes import RecipesScreen
from crosscut_tui.screens.text import TextScreen
from crosscut_tui.screens.training import TrainingScreen
from crosscut_tui.screens.viewer import ViewerScreen
from crosscut_tui.state.startup import Startup
from crosscut_tui.terminal.abilities import Pictures
from crosscut_tui.terminal.driver import driver_for

_SCREENS = (
    AttentionScreen,
    BinsScreen,
    ConfirmScreen,
    HistoryScreen,
    MainScreen,
    MarkerScreen,
    TextScreen,
    RecipesScreen,
    TrainingScreen,
    ViewerScreen,
    PreviewScreen,
    WordsScreen,
)


@dataclass(frozen=True, slots=True)
class Start:
    recipe: str | None = None
    pool: str | None = None
    assessor: str | None = None
    pictures: Pictures = "auto"
    port: int = 0


def prepare(collection: Collection, start: Start) -> Explorer:
    bindings = ([one for one in screen.BINDINGS if isinstance(one, Binding)] for screen in _SCREENS)
    keymap = read_keymap(keys_file(), bindings)
    collection.models.encoders = QueryEncoderProcess(Progress())
    collection.storage.finishes_corrections = False
    startup = Startup(collection, start.assessor, start.recipe, start.pool)
    explorer = Explorer(startup, start.pictures, start.port, keymap)
    explorer.driver_class = driver_for(start.pictures)
    return explorer
