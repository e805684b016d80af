"""The controls of a recipe that belong to the ranker itself. Channels, filters and rerankers declare their own."""

from crosscut.domain.controls import SWITCH, TENTHS, Control

CONTROLS = (
    Control(
        "missing",
        "if missing",
        "For a missing modality: translate it for the BiDNN or for all channels, double the other, or use zeros.",
        ("translate", "expand", "double", "zero"),
        kinds=("anchor",),
    ),
    Control(
        "hide", "hide", "Rank as if the query lacked this modality.", ("nothing", "speech", "visual"), indexed=True
    ),
    Control(
        "smooth",
        "smoothing",
        "Use BiDNN embeddings that were moved towards their neighbours.",
        SWITCH,
        kinds=("anchor",),
    ),
    Control(
        "frames",
        "frames",
        "Compare with a target's mean picture, or its best. In a search, auto uses both.",
        ("auto", "best", "mean"),
        indexed=("mean",),
    ),
    Control("context", "video context", "How much the rest of both videos counts.", TENTHS),
    Control(
        "feedback",
        "feedback",
        "How much the targets marked with + and - count.",
        (0, 0.25, 0.5, 1, 1.5, 2),
        indexed=True,
    ),
    Control(
        "diversity", "diversity", "Lowers targets that are like higher ones.", TENTHS, in_pools=False, indexed=True
    ),
    Control(
        "per_video",
        "hits per video",
        "At most this many from one video.",
        (0, 1, 2, 3, 5, 10),
        "any",
        in_pools=False,
        indexed=True,
    ),
    Control(
        "collapse",
        "collapse copies",
        "Leave out near-duplicates, such as title sequences.",
        SWITCH,
        in_pools=False,
        indexed=True,
    ),
    Control(
        "fold_reuse",
        "fold reuse",
        "Leave out targets with footage from the anchor or a higher target, as `crosscut reuse` found it.",
        SWITCH,
        in_pools=False,
        indexed=True,
    ),
    Control(
        "same_video",
        "own video too",
        "Allow targets from the anchor's video.",
        SWITCH,
        kinds=("anchor",),
        in_pools=False,
        indexed=True,
    ),
)
UNIT = Control(
    "unit",
    "search ranks",
    "Whether a search ranks segments or shots.",
    ("segments", "shots"),
    kinds=("search",),
    in_pools=False,
)
