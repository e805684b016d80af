"""Keyframes, previews and clips have the colours that the video is meant to show."""

import io

import av
import numpy as np
import pytest
from PIL import Image

from crosscut.media.preview import preview_frames

PATCHES = np.array([(200, 40, 40), (60, 170, 70), (50, 70, 200), (220, 170, 130), (128, 128, 128), (30, 30, 30)])
BT709, BT2020 = (0.2126, 0.7152, 0.0722), (0.2627, 0.6780, 0.0593)
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])  # ITU-R BT.2087
HLG_TAGS = {"colorspace": 9, "color_primaries": 9, "color_trc": 18}
PQ_TAGS = HLG_TAGS | {"color_trc": 16}


def ycbcr(rgb, weights):
    luma = rgb @ weights
    return luma, (rgb[:, 2] - luma) / (2 - 2 * weights[2]), (rgb[:, 0] - luma) / (2 - 2 * weights[0])


def ycgco(rgb):
    return rgb @ (0.25, 0.5, 0.25), rgb @ (-0.25, 0.5, -0.25), rgb @ (0.5, 0, -0.5)


def camera(light):
    return 1.099 * light**0.45 - 0.099


def wide_light(rgb):
    return ((rgb + 0.099) / 1.099) ** (1 / 0.45) @ TO_BT2020.T


def constant_luminance(rgb):
    light = wide_light(rgb)
    luma = camera(light @ BT2020)
    blue, red = camera(light[:, 2]) - luma, camera(light[:, 0]) - luma
    return luma, blue / np.where(blue <= 0, 1.9404, 1.5816), red / np.where(red <= 0, 1.7184, 0.9936)


def nits(rgb):
    return 203 * ((rgb + 0.055) / 1.055) ** 2.4 @ TO_BT2020.T


def pq(light):
    power = (light / 10_000) ** (2610 / 16384)
    return ycbcr(((3424 + 77216 * power) / (4096 + 76544 * power)) ** (2523 / 32), BT2020)


def hlg(light):
    scene = light / 1000 * (light @ BT2020 / 1000)[:, None] ** (-0.2 / 1.2)
    upper = 0.17883277 * np.log(12 * scene.clip(1 / 12) - 0.28466892) + 0.55991073
    return ycbcr(np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper), BT2020)


def write_patches(path, components, tags, size=(192, 64)):
    """Writes upright stripes, losslessly and in 10 bits, without any conversion by FFmpeg."""
    frame = av.VideoFrame(*size, "yuv420p10le")
    for plane, values, (zero, span) in zip(frame.planes, components, [(64, 876), (512, 896), (512, 896)], strict=True):
        rows = np.zeros((plane.height, plane.line_size // 2), "<u2")
        rows[:, : plane.width] = np.round(zero + span * values)[np.arange(plane.width) * len(values) // plane.width]
        plane.update(rows)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate=2, options={"qp": "0", "preset": "ultrafast"})
        stream.width, stream.height, stream.pix_fmt = *size, "yuv420p10le"
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
            setattr(frame, name, value)
        for frame.pts in range(2):
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def patches_of(picture, count):
    height, width = np.shape(picture)[:2]
    return np.asarray(picture, float)[height // 2, (2 * np.arange(count) + 1) * width // (2 * count)]


def first_frame_of_clip(decoder, path, out):
    decoder.clip(path, 0, 0.4, None, out, max_height=240, quick=True)
    with av.open(out) as container:
        frame = next(container.decode(video=0))
    assert frame.colorspace == 1 and frame.color_primaries != 9 and frame.color_trc not in (16, 18)
    return frame.to_ndarray(format="rgb24")


CASES = {
    "HLG": (hlg(nits(PATCHES / 255)), HLG_TAGS),
    "PQ": (pq(nits(PATCHES / 255)), PQ_TAGS),
    "YCgCo": (ycgco(PATCHES / 255), {"colorspace": 8}),
    "BT.2020-CL": (constant_luminance(PATCHES / 255), {"colorspace": 10, "color_primaries": 9, "color_trc": 14}),
    "BT.2020": (ycbcr(camera(wide_light(PATCHES / 255)), BT2020), HLG_TAGS | {"color_trc": 14}),
    "untagged HD": (ycbcr(PATCHES / 255, BT709), {}, (1280, 720)),
    "untagged HD, cropped": (ycbcr(PATCHES / 255, BT709), {}, (1280, 536)),
    "untagged SD": (ycbcr(PATCHES / 255, (0.299, 0.587, 0.114)), {}),
    "an unknown matrix": (ycbcr(PATCHES / 255, (0.299, 0.587, 0.114)), {"colorspace": 12}),
}


@pytest.mark.parametrize("case", CASES)
def test_keyframes_and_clips_have_the_intended_colours(see, decoder, tmp_path, case):
    path = write_patches(tmp_path / "a.mkv", *CASES[case])
    for picture in (see(path)[0][0], first_frame_of_clip(decoder, path, tmp_path / "clip.mp4")):
        assert abs(patches_of(picture, len(PATCHES)) - PATCHES).max() <= 6


def test_previews_are_tone_mapped(tmp_path):
    (_, jpeg), *_ = preview_frames(write_patches(tmp_path / "a.mkv", *CASES["PQ"]), 0, 0.4, 1)
    assert abs(patches_of(Image.open(io.BytesIO(jpeg)), len(PATCHES)) - PATCHES).max() <= 6


def test_highlights_stay_grey_and_can_be_told_apart(see, tmp_path):
    greys = np.repeat([[20.0], [100], [203], [400], [1000], [4000]], 3, axis=1)
    patches = patches_of(see(write_patches(tmp_path / "a.mkv", pq(greys), PQ_TAGS))[0][0], len(greys))
    assert np.ptp(patches, axis=1).max() <= 3 and np.diff(patches[:, 1]).min() >= 5


def test_the_hlg_file_has_the_colours_of_its_original(see, shared):
    hdr, original = (see(shared / "misleading" / name)[0] for name in ("hdr-hlg.mov", "control-cuts.mp4"))
    assert len(hdr) == 4 and all(abs(ours - theirs).mean() < 15 for ours, theirs in zip(hdr, original, strict=True))


def test_a_phones_hdr_keeps_its_clouds(see, decoder, shared, tmp_path):
    path = shared / "broadcast" / "dolbyVision-hdr.MOV"
    for picture in (see(path)[0][0], first_frame_of_clip(decoder, path, tmp_path / "clip.mp4")):
        sky = picture[: len(picture) // 2, :, 1]
        assert 200 < sky.mean() < 240 and sky.std() > 10
