"""Decides where each pane of the main screen goes, from the terminal's size and the task at hand.

The usual screen has the lists above, and the anchor and the target below. Modalities and Expansion have a column of
their own on a wide terminal, and otherwise a line each.
"""

from dataclasses import dataclass

from textual.geometry import Region, Size

Regions = dict[str, Region]  # by id; what is left out is hidden

INSIGHT = ("modalities", "expansion")
_MEDIUM = Size(110, 32)  # from here, the anchor fits beside the target
_WIDE = Size(156, 44)  # from here, every pane fits
_TWO_LINE_BAR = 120  # the width from which the measures fit beside the collection's name
_TEN_TARGETS = 11  # rows, with the heading
_SMALL_PICTURE = 10  # rows for a heading and a 16:9 picture that is 32 columns wide
_SIDE_COLUMN = 42
_CONTROLS = 38


@dataclass(frozen=True, slots=True)
class Situation:
    size: Size
    focus: str  # a pane's id
    zoomed: bool = False
    search: bool = False
    what_if: bool = False
    comparing: bool = False
    pictures: bool = True

    @property
    def is_medium(self) -> bool:
        return self.size.width >= _MEDIUM.width and self.size.height >= _MEDIUM.height

    @property
    def is_wide(self) -> bool:
        return self.size.width >= _WIDE.width and self.size.height >= _WIDE.height


def arrange(situation: Situation) -> Regions:
    top_bar, rest = situation.size.region.split_horizontal(2 if situation.size.width >= _TWO_LINE_BAR else 3)
    body, bottom_bar = rest.split_horizontal(-1)
    if situation.zoomed and situation.focus == "what-if":
        panes = _side_by_side(body, {"what-if": _CONTROLS + 6}, "sweep")
    elif situation.zoomed:
        panes = {situation.focus: body}
    elif situation.focus == "grid":
        panes = _around_grid(situation, body)
    else:
        panes = _usual(situation, body)
    regions = {"top-bar": top_bar, **panes, "bottom-bar": bottom_bar}
    return {id: region for id, region in regions.items() if region.width > 0 and region.height > 0}


def _usual(situation: Situation, body: Region) -> Regions:
    regions, lower_panes = Regions(), _lower_panes(situation)
    if situation.is_wide:
        body, side = _split_columns(body, body.width - _SIDE_COLUMN - 1)
        regions["modalities"], regions["expansion"] = side.split_horizontal(side.height // 3)
    else:
        body = _take_strips(regions, body, [id for id in INSIGHT if id not in lower_panes])
    if "anchor" not in lower_panes and "what-if" not in lower_panes:
        regions["anchor-strip"], body = body.split_horizontal(1)

    if not situation.is_medium:
        list_rows = max(body.height - max(_SMALL_PICTURE, body.height * 3 // 5), 3)
    else:
        list_rows = max(_TEN_TARGETS, body.height // 3 if situation.pictures else body.height // 2)
    upper, lower = body.split_horizontal(list_rows)
    has_room_for_anchors = situation.is_medium and not (situation.what_if or situation.comparing)
    if has_room_for_anchors or situation.focus == "anchors":
        regions |= _side_by_side(upper, {"anchors": 30}, "targets")
    else:
        regions["targets"] = upper
    return regions | _lower_regions(situation, lower, lower_panes)


def _lower_panes(situation: Situation) -> list[str]:
    """The panes under the lists, from left to right."""
    focus = situation.focus
    if focus in INSIGHT and not situation.is_wide:
        return [focus]
    if situation.what_if and focus not in ("anchor", "target"):
        return ["what-if", "sweep", "target"] if situation.is_medium else ["what-if", "sweep"]
    if not situation.is_medium:
        return ["anchor" if focus == "anchor" or (focus == "anchors" and not situation.search) else "target"]
    if not situation.search or focus == "anchor":
        return ["anchor", "target"]
    # A search has no picture of its own, so the anchor's place goes to what the search should look like.
    return ["anchor", "target"] if situation.is_wide else ["anchor", "expansion", "target"]


def _lower_regions(situation: Situation, lower: Region, panes: list[str]) -> Regions:
    if panes == ["what-if", "sweep", "target"]:
        return _side_by_side(lower, {"what-if": _CONTROLS, "sweep": max(34, lower.width - _CONTROLS - 52)}, "target")
    if panes == ["what-if", "sweep"]:
        return _side_by_side(lower, {"what-if": _CONTROLS - 2}, "sweep")
    if len(panes) == 1:
        return {panes[0]: lower}
    if situation.search and situation.is_wide and situation.focus != "anchor":
        search, target = lower.split_horizontal(3)
        return {"anchor": search, "target": target}
    left_width = lower.width * 3 // 7 if situation.is_wide else (lower.width - 1) // 2
    regions = _side_by_side(lower, {"anchor": left_width}, "target")
    if "expansion" in panes:
        regions["anchor"], regions["expansion"] = regions["anchor"].split_horizontal(4)
    return regions


def _around_grid(situation: Situation, body: Region) -> Regions:
    """An anchor's targets are judged against its picture. A search needs only a line, which leaves more for tiles."""
    regions = Regions()
    body = _take_strips(regions, body, list(INSIGHT))
    if situation.is_medium and not situation.search:
        side, regions["grid"] = _split_columns(body, _SIDE_COLUMN if situation.is_wide else 32)
        regions["anchor"], regions["target"] = side.split_horizontal(side.height // 2)
    else:
        regions["anchor-strip"], regions["grid"] = body.split_horizontal(1)
    return regions


def _take_strips(regions: Regions, body: Region, panes: list[str]) -> Region:
    """Gives each pane a line at the bottom of `body`, and returns the rest."""
    for id in reversed(panes):
        body, regions[f"{id}-strip"] = body.split_horizontal(-1)
    return body


def _side_by_side(region: Region, widths: dict[str, int], last: str) -> Regions:
    regions = Regions()
    for id, width in widths.items():
        regions[id], region = _split_columns(region, width)
    return regions | {last: region}


def _split_columns(region: Region, width: int) -> tuple[Region, Region]:
    """Leaves one empty column between the two parts."""
    left, right = region.split_vertical(width)
    return left, right.split_vertical(1)[1]
