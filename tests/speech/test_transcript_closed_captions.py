"""CEA-608 captions, in SCC files and inside a picture stream."""

from dataclasses import dataclass, field
from fractions import Fraction

import av
import pytest
from broadcast_cases import BS, CR, DER, EDM, EOC, ITALICS, RCL, RDC, ROW_14, ROW_15, RU2, TR, pairs, scc, with_parity

from crosscut.media.decoder import Decoder
from crosscut.pipeline.analysis.embedded import read_track
from crosscut.speech.transcripts import read_transcripts
from synthetic_media import Video, scene, write_media

E_GRAVE_CAPITAL = 0x1233


@pytest.fixture(scope="module")
def decoder():
    with Decoder() as decoder:
        yield decoder


def said(folder, *lines):
    """The texts of each channel, when the lines are sent two seconds apart."""
    (folder / "a.scc").write_text(scc(*((f"00:00:{2 * n:02};00", words) for n, words in enumerate(lines))))
    return [[cue.text for cue in one.cues] for one in read_transcripts(folder / "a.scc")]


@pytest.mark.parametrize(
    ("lines", "texts"),
    [
        ([(RU2, CR, ROW_15, "no way")] * 2 + [(RU2, CR, ROW_15, "yes")], ["no way", "no way", "yes"]),
        ([(RU2, CR, "one wo"), (RU2, "rd")], ["one word"]),
        ([(RU2, CR, "hellp", BS, DER, "o", ITALICS, "you")], ["hello you"]),
        ([(RU2, CR, "TRE", E_GRAVE_CAPITAL, "S")], ["TRÈS"]),
        ([(RCL, ROW_15, "below", ROW_14, "above", EOC), (RCL, ROW_15, "never shown")], ["above below"]),
        ([(RDC, ROW_14, "one"), (ROW_15, "two"), (ROW_15, "three")], ["one", "two", "three"]),
        ([(RDC, ROW_15, "one"), (ROW_15, "one two")], ["one two"]),
        ([(RDC, ROW_15, "the cat"), (ROW_15, "the dog")], ["the cat", "the dog"]),
        ([(RU2, CR, "said"), (TR, "weather", CR), (RU2, CR, "too")], ["said", "too"]),
        ([(ROW_15, "joined late", EDM, EOC)], ["joined late"]),
    ],
)
def test_what_is_shown_is_read_once(tmp_path, lines, texts):
    assert said(tmp_path, *(pairs(*line) for line in lines)) == [texts]


def test_the_two_channels_of_a_file_are_never_mixed(tmp_path):
    words = pairs(RU2, CR, "good ") + pairs(RU2, CR, "buenos ", channel=2) + pairs(RU2, "day")
    assert said(tmp_path, words, pairs(RU2, "dias", channel=2)) == [["good day"], ["buenos dias"]]


@dataclass
class Captioned(Video):
    """Has A/53 caption data in each picture from `first_frame` on. `fields` holds the words of each field."""

    fields: tuple = field(default=((), ()))
    first_frame: int = 0

    def packets(self, stream):
        return [self._with_captions(packet) for packet in super().packets(stream)]

    def _with_captions(self, packet):
        index = packet.pts - self.first_frame
        if index < 0:
            return packet
        words = [words[index] if index < len(words) else 0 for words in self.fields]
        data = b"GA94\x03\x42\xff\xfc" + with_parity(words[0]) + b"\xfd" + with_parity(words[1]) + b"\xff"
        if self.codec == "mpeg2video":
            head, first_slice, rest = bytes(packet).partition(b"\0\0\1\1")
            data = head + b"\0\0\1\xb2" + data + first_slice + rest
        else:
            data = b"\0\0\0\1\x06\x04" + bytes([len(data) + 3]) + b"\xb5\x00\x31" + data + b"\x80" + bytes(packet)
        return with_data(packet, data)


def with_data(packet, data):
    changed = av.Packet(data)
    for name in ("stream", "time_base", "pts", "dts", "duration", "is_keyframe"):
        setattr(changed, name, getattr(packet, name))
    return changed


def channels(decoder, path):
    (track,) = decoder.probe(path).subtitles
    return dict(read_track(decoder, path, track))


@pytest.mark.parametrize(("name", "codec"), [("a.ts", "libx264"), ("a.mp4", "libx264"), ("a.mkv", "mpeg2video")])
def test_captions_inside_pictures_that_are_stored_out_of_order(decoder, tmp_path, name, codec):
    programme_title = [0x0103, 0x4E45, 0x5753, 0x0F00]
    first = [0] * 30 + pairs(RU2, CR, "good morning all")
    second = pairs(0x1525, "buenos ") + programme_title + pairs(0x1525, "dias")
    video = Captioned([(2, scene(1))], codec, 30, options={"bf": "2"}, fields=(first, second))
    found = channels(decoder, write_media(tmp_path / name, video))
    assert {name: [cue.text for cue in cues] for name, cues in found.items()} == {
        "CC1": ["good morning all"],
        "CC3": ["buenos dias"],
    }
    assert found["CC1"][0].start == pytest.approx(34 / 30, abs=0.01)


def test_the_captions_of_a_dvd(decoder, tmp_path):
    class Dvd(Video):
        def packets(self, stream):
            first, *rest = super().packets(stream)
            words = pairs(RU2, CR, "on a disc")
            blocks = b"".join(b"\xff" + with_parity(word) + b"\xfe\x80\x80" for word in words)
            head, picture, tail = bytes(first).partition(b"\0\0\1\0")
            user_data = b"\0\0\1\xb2CC\x01\xf8" + bytes([0x80 | len(words) << 1]) + blocks
            return [with_data(first, head + user_data + picture + tail), *rest]

    found = channels(decoder, write_media(tmp_path / "a.vob", Dvd([(1, scene(1))], "mpeg2video", 30)))
    assert {name: cues[0].text for name, cues in found.items()} == {"CC1": "on a disc"}


def test_a_quicktime_caption_track(decoder, tmp_path):
    class CaptionTrack:
        def add_to(self, container):
            (tmp_path / "a.scc").write_text(scc(("00:00:00;00", pairs(EDM))))
            with av.open(tmp_path / "a.scc") as template:
                return container.add_stream_from_template(template.streams[0], opaque=True)

        def packets(self, stream):
            data = b"".join(b"\xfc" + with_parity(word) for word in pairs(RCL, ROW_15, "in a track", EOC))
            packet = av.Packet(data)
            packet.stream, packet.time_base = stream, Fraction(1, 1000)
            packet.pts, packet.dts, packet.duration = 0, 0, 1000
            return [packet]

    path = write_media(tmp_path / "a.mov", Video([(1, scene(1))]), CaptionTrack())
    assert channels(decoder, path)["CC1"][0].text == "in a track"


def test_captions_that_begin_late_are_found(decoder, tmp_path):
    video = Captioned([(20, scene(1))], options={"g": "10"}, fields=(pairs(RU2, "late"), ()), first_frame=150)
    assert channels(decoder, write_media(tmp_path / "a.mp4", video))["CC1"][0].text == "late"


def test_padding_gives_no_channel_and_a_plain_file_has_no_track(decoder, tmp_path):
    assert channels(decoder, write_media(tmp_path / "a.mp4", Captioned([(1, scene(1))]))) == {}
    assert decoder.probe(write_media(tmp_path / "b.mp4", Video([(1, scene(1))]))).subtitles == ()


def test_a_real_broadcast_in_two_languages(decoder, shared):
    found = channels(decoder, shared / "broadcast" / "multi-channel-608-captions.ts")
    assert {name: " ".join(cue.text for cue in cues) for name, cues in found.items()} == {
        "CC1": "PERIOD, FOLKS. WE'RE LOSING TIME FROM QUESTION PERIOD.",
        "CC3": "être une période de questions très courte, chers députés. Nous perdons du te",
    }
