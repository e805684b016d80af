import pytest

from crosscut.domain.transcripts import Cue
from crosscut.speech.telemetry import is_telemetry

STREETS = ("Mill Lane", "High Street", "Station Road", "Park Avenue")
READINGS = {
    "DJI": "F/2.8, SS 500.00, ISO 100, EV 0, GPS (0.0000, 0.0000, 12), D {n}.50m, H 20.00m, H.S 1.00m/s",
    "DJI Phantom": "HOME(149.0251,-20.2532) 2017.08.05 14:11:0{n} GPS(149.0251,-20.2533,16) BAROMETER:1.9",
    "DJI Mavic": "FrameCnt: {n}, DiffTime: 33ms 2024-05-01 10:00:0{n}.000",
    "DJI goggles": "signal:4 ch:1 flightTime:{n} uavBat:16.4V glsBat:15.1V delay:27ms bitrate:25.4Mbps",
    "GoPro": "Speed: {n}.3 km/h Altitude: 120 m Heading north",
    "NMEA": "gsensori,4,512,-012,010,120;GPRMC,10000{n}.000,A,5130.1234,N,00007.5678,W,12.0,84.4,010524",
    "dashcam": "2024/05/01 10:00:0{n} N51.50731 W0.12760 45KM/H {street}",
    "speed alone": "4{n} MPH",
    "a camcorder's date": "01.05.2024 10:00:0{n}",
}


@pytest.mark.parametrize("camera", READINGS)
def test_a_cameras_readings_are_telemetry(camera):
    assert is_telemetry([Cue(n, n + 1, READINGS[camera].format(n=n, street=STREETS[n % 4])) for n in range(8)])


@pytest.mark.parametrize(
    "texts",
    [
        [f"{n} times 3 is {3 * n}." for n in range(1, 9)],
        ["Ten.", "9", "8", "7", "6"],
        ["I set ISO 100 for this one.", "Indoors you may need ISO 3200.", "Past ISO 6400 it gets noisy."],
        ["The wind reached 120 km/h.", "We were doing 90 km/h on the bridge.", "The limit there is 50 km/h."],
        ["It happened at 10:15:30."],
        [],
    ],
)
def test_speech_that_is_full_of_numbers_is_not(texts):
    assert not is_telemetry([Cue(n, n + 1, text) for n, text in enumerate(texts)])
