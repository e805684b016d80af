"""Writes the formats that cannot be typed: CEA-608 data, SCC files and EBU STL files."""

import struct

RCL, BS, DER, RU2, RDC, TR, EDM, CR, ENM, EOC = (0x1420 + code for code in (0, 1, 4, 5, 9, 10, 12, 13, 14, 15))
ROW_14, ROW_15, ITALICS = 0x1450, 0x1470, 0x112E
E_ACUTE = "\\"  # CEA-608 has é where ASCII has a backslash


def pairs(*parts, channel=1):
    """The 16-bit words that send these codes and texts. Each code is sent twice, as encoders do."""
    words = []
    for part in parts:
        if isinstance(part, int):
            words += [part | (0x0800 if channel % 2 == 0 else 0)] * 2
        else:
            data = part.replace("é", E_ACUTE).encode() + b"\0"
            words += [int.from_bytes(data[at : at + 2]) for at in range(0, len(data) - 1, 2)]
    return words


def with_parity(word):
    return bytes(byte if byte.bit_count() % 2 else byte | 0x80 for byte in word.to_bytes(2))


def scc(*lines):
    """Each line is a timecode and its words."""
    rows = (f"{timecode}\t{' '.join(with_parity(word).hex() for word in words)}\n\n" for timecode, words in lines)
    return "Scenarist_SCC V1.0\n\n" + "".join(rows)


def stl_block(start, end, text, extension=0xFF, comment=0):
    times = bytes(int(part) for part in f"{start}:{end}".split(":"))
    return struct.pack("<BHBB8sBBB", 0, 1, extension, 0, times, 20, 2, comment) + text.ljust(112, b"\x8f")


def stl(*blocks, rate=25, start="00000000", table="00", language="09"):
    header = f"850STL{rate}.011{table}{language}".ljust(255) + f"1{start}"
    return header.ljust(1024).encode() + b"".join(blocks)
