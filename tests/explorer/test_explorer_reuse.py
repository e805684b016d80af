from crosscut import Span
from moving_footage import collection_with_reuse


def marked(user):
    return [line for line in user.text("targets") if "≡" in line]


async def test_reused_footage_is_marked_and_folds_away(explore, tmp_path_factory, tmp_path):
    with collection_with_reuse(tmp_path_factory, tmp_path / "reused") as collection:
        collection.make_anchor(Span("archive", 0, 12))
        async with explore(collection, (120, 38)) as user:
            await user.press("Z")
            assert len(user.targets) == 3 and not marked(user) and "run `crosscut reuse`" in user.screen

            collection.reuse.update()
            await user.press("Z")
            assert len(marked(user)) == 2 and not any("weather" in line for line in marked(user))
            await user.press("g" + " j" * [span.video for span in user.targets].index("bulletin"))
            assert "≡ 0:03-0:09 is also in the anchor: 0:04-0:10 of archive" in user.screen

            await user.press("Z")
            assert [span.video for span in user.targets] == ["weather"] and not marked(user)
            assert "folded 2 targets" in user.screen
