"""The settings that the training screen offers."""

from crosscut.domain.controls import LENGTHS, SWITCH, TENTHS, Control
from crosscut.domain.settings import CUTTING_RULES

_SIZES = (50, 100, 250, 500, 1000, 2000, 4000)

TRAINING = (
    Control("model", "name", "The new model lives beside the others under this name."),
    Control(
        "fusion",
        "network",
        "The default BiDNN, the paper's with or without shared weights, or an autoencoder.",
        ("bidnn", "tied", "untied", "autoencoder"),
    ),
    Control(
        "hidden",
        "hidden size",
        "The size of the outer layers. This and the next settings choose the paper's network.",
        _SIZES,
    ),
    Control("central", "central size", "Half the size of the embedding.", _SIZES),
    Control("dropout", "dropout", "After the central layer.", TENTHS[:8]),
    Control("optimiser", "optimiser", "The paper uses SGD at a rate of 0.1.", ("adamw", "sgd")),
    Control("rate", "learning rate", "The size of each step.", (3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3)),
    Control("batch", "batch size", "Pairs in each step.", (25, 50, 100, 200, 500, 1000)),
    Control(
        "epochs",
        "epochs",
        "At most this many. With auto, the collection's size decides.",
        (0, 5, 10, 20, 50, 100, 200, 500, 1000),
        zero="auto",
    ),
    Control("stop_early", "stop early", "Stop when held-out videos no longer gain.", SWITCH),
    Control("centre", "centre", "Subtract mean vectors, and smooth.", SWITCH),
    Control("seed", "seed", "The same seed gives the same model.", range(1000)),
    Control("segment_seconds", "segment length", "Seconds of speech before a pause ends a segment.", LENGTHS[1:]),
    Control("cut_at", "cut at", "The end of a sentence, or any pause as in the paper.", CUTTING_RULES),
)
