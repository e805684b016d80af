"""Spreadsheets, yt-dlp's JSON and PBCore, read and matched to videos."""

import json
from datetime import date, datetime, timedelta
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from crosscut import CrosscutError
from crosscut.formats.metadata.columns import SheetReader
from crosscut.formats.metadata.reading import CatalogueReader
from crosscut.formats.metadata.values import Conventions
from crosscut.pipeline.record_matching import VideoFinder, match_records

FILES = {
    "harbour": "/media/harbour.mp4",
    "Café_talk": "/media/Café talk.mov",
    "video": "/media/video.mp4",
    "news": "/media/2018/news.mp4",
    "news~2": "/media/2019/news.mp4",
    "Epic_[KdsN9YhkDrY]": "/media/Epic [KdsN9YhkDrY].webm",
    "cpb-aacip-508-g44hm5390k": "/media/cpb-aacip-508-g44hm5390k.mp4",
    "cpb-aacip-114-90dv49m9.h264": "/media/cpb-aacip-114-90dv49m9.h264.mov",
}
CLEAN = {
    "harbour": {"title": ("Harbour, at dawn",), "date": ("2016-06-25",), "views": ("1200",), "tape": ("007",)},
    "Café_talk": {"title": ("Crème brûlée",), "date": ("2018-02-01",), "views": ("1.5",), "tape": ("12",)},
}


@pytest.fixture
def read(tmp_path):
    def call(content, name="catalogue.csv", key=None, **conventions):
        path = content if isinstance(content, Path) else tmp_path / name
        if not isinstance(content, Path):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        finder = VideoFinder(FILES.keys(), {video: [Path(file)] for video, file in FILES.items()})
        reader = CatalogueReader(SheetReader(finder.names_video, key), Conventions(**conventions))
        return match_records(reader.read([path]), finder)

    return call


@pytest.mark.parametrize(
    "content",
    [
        'file,title,date,views,tape\nharbour.mp4,"Harbour, at dawn",2016-06-25,1200,007\n'
        "Café talk.mov,Crème brûlée,2018-02-01,1.5,12",
        "Bestand, März 2024;;;;\r\n;;;;\r\nTitle;Datei;Date;Views;Tape\r\n"
        "Harbour, at dawn;D:\\Filme\\HARBOUR.MP4;25.06.2016;1.200;007\r\n"
        "Crème brûlée;Café talk;01.02.2018;1,5;12\r\n;;;;\r\n".encode("cp1252"),
        "Video\t Title \tDATE\tviews\ttape\nharbour\tHarbour, at dawn\t6/25/2016 0:00\t1,200\t007\n"
        "cafe\u0301 talk\tCrème brûlée\t2/1/2018 0:00\t1.5\t12\n".encode("utf-16"),
        '\ufeffsep=|\nfile|title|date|views|tape\n# a remark\nharbour|"Harbour, at dawn" |25 June 2016|1 200|007\n'
        "file|title|date|views|tape\nCafé_talk|Crème brûlée|Feb 1, 2018|1,5|12\n",
        'Exported by,Ann\n,name,title,date,views,tape\n0,harbour,"Harbour, at dawn",20160625,"1,200",007\n'
        "1,Café_talk,Crème brûlée,20180201,1.5,12\n",
    ],
    ids=["clean", "German Excel", "Unicode text", "joined files", "pandas"],
)
def test_a_spreadsheet_gives_the_same_fields_however_it_was_saved(read, content):
    matches = read(content)
    assert matches.fields == CLEAN and not matches.unmatched


def test_a_workbook_keeps_the_types_of_its_cells(read, tmp_path):
    workbook = Workbook()
    workbook.active.append(["Read me", "This sheet names no video"])
    sheet = workbook.create_sheet("Tapes")
    for row in (
        ["Our tapes"],
        [],
        ["File", "Date", "Rating", "Tape", "Length"],
        ["harbour.mp4", date(2024, 2, 1), 1.234, "007", timedelta(seconds=3502)],
        ["lost.mp4", None, 3],
        ["news", 20160625],
        ["Café talk", 42546],
        ["video.mp4", datetime(2024, 1, 2, 18, 30), 1200.0, 12],
    ):
        sheet.append(row)
    sheet.merge_cells("C5:C6")
    workbook.save(tmp_path / "tapes.xlsx")
    matches = read(tmp_path / "tapes.xlsx", decimal="comma")
    assert matches.fields == {
        "harbour": {"date": ("2024-02-01",), "rating": ("1.234",), "tape": ("007",), "length": ("0:58:22",)},
        "news": {"date": ("2016-06-25",), "rating": ("3",)},
        "Café_talk": {"date": ("2016-06-25",)},
        "video": {"date": ("2024-01-02 18:30:00",), "rating": ("1200",), "tape": ("12",)},
    }
    assert matches.unmatched == [f"{tmp_path / 'tapes.xlsx'}, Tapes, row 5 ('lost.mp4')"]


def test_libreoffice_s_own_format_is_read(read, tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = (
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in (["file", "title"], ["news", "A"])
    )
    with ZipFile(tmp_path / "a.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr("content.xml", f'<table:table table:name="S">{"".join(rows)}</table:table>')
    assert read(tmp_path / "a.ods").fields == {"news": {"title": ("A",)}}


@pytest.mark.parametrize(
    ("cell", "video"),
    [
        ("video", "video"),
        ("2019/news.mp4", "news~2"),
        ("/media/2018/news", "news"),
        ("KdsN9YhkDrY", "Epic_[KdsN9YhkDrY]"),
        ("epic", "Epic_[KdsN9YhkDrY]"),
        ("Another title [KdsN9YhkDrY].mp4", "Epic_[KdsN9YhkDrY]"),
        ("https://www.youtube.com/watch?v=KdsN9YhkDrY&t=4", "Epic_[KdsN9YhkDrY]"),
    ],
)
def test_a_row_names_its_video_in_any_usual_way(read, cell, video):
    assert read(f"video,series\nharbour,a\n{cell},b\n").fields == {
        "harbour": {"series": ("a",)},
        video: {"series": ("b",)},
    }


def test_rows_that_cannot_be_used_are_reported_and_the_rest_are_taken(read):
    rows = ["gone.mp4,a", "news.mp4,b", "video,c", "video.mp4,d", "Café talk,e", "Café talk,e", ",f"]
    matches = read("\n".join(["file,title", *rows, "old/harbour.mp4,g", "media/harbour.mp4,h"]))
    assert matches.fields == {"Café_talk": {"title": ("e",)}, "harbour": {"title": ("h",)}}
    assert [text.partition(", ")[2] for text in matches.unmatched] == [
        "line 2 ('gone.mp4')",
        "line 8 (it names no file)",
        "line 9 ('old/harbour.mp4')",
    ]
    assert matches.ambiguous[0].endswith("line 3 ('news.mp4') could be any of news, news~2")
    assert matches.conflicting[0].endswith("line 5 name video, but differ in title") and len(matches.repeated) == 1


def test_a_field_can_have_several_values(read):
    text = 'file,people,tags,notes,genre,genre,start\nharbour,"Berg, Ann; Li","ice, sea",Cut; keep,a,b,10:00:00;12'
    assert read(text).fields["harbour"] == {
        "people": ("Berg, Ann", "Li"),
        "tags": ("ice", "sea"),
        "notes": ("Cut; keep",),
        "genre": ("a", "b"),
        "start": ("10:00:00;12",),
    }


def test_commas_split_keywords_whatever_the_other_cells_have(read):
    long = "the first conference of the parties to the convention"
    fields = read(f'file,Subject Keywords\nharbour,"ice, warming"\nvideo.mp4,"Berg, Ann; {long}"').fields
    assert fields["harbour"] == {"subject_keywords": ("ice", "warming")}
    assert fields["video"] == {"subject_keywords": ("Berg, Ann", long)}


@pytest.mark.parametrize(
    ("text", "message", "settling", "value"),
    [
        (
            "file,x\nharbour,01/02/2024\nvideo,03/03/2024",
            "line 2: '01/02/2024' in x could be",
            {"dates": "dmy"},
            "2024-02-01",
        ),
        ("file,x\nharbour,01/02/2024", r"2024-01-02 \(--dates mdy\)", {"dates": "mdy"}, "2024-01-02"),
        ("file,x\nharbour,1/2/2024\nvideo,13/2/2024\nnews,2/13/2024", "--dates", {"dates": "dmy"}, "2024-02-01"),
        ("file;x\nharbour;1,200", r"1200 \(--decimal point\)", {"decimal": "comma"}, "1.200"),
    ],
)
def test_a_value_that_could_be_read_two_ways_needs_an_option(read, text, message, settling, value):
    with pytest.raises(CrosscutError, match=message):
        read(text)
    assert read(text, **settling).fields["harbour"]["x"] == (value,)


def test_two_columns_that_name_different_videos_need_a_choice(read):
    text = "before,after,note\nharbour,news,a\nnews,harbour,b"
    with pytest.raises(CrosscutError, match="choose one with --key"):
        read(text)
    assert read(text, key="After").fields["news"] == {"before": ("harbour",), "note": ("a",)}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "file,title\nother.mp4,a", "no column names a video of this collection: one row has 'other.mp4'"),
        ("a.csv", "harbour.mp4,Dawn\nnews,Dusk", "line 1: no row above this one has headings"),
        ("a.csv", "file,title\nharbour,Harbour, at dawn", "line 2: more cells than headings"),
        ("a.csv", 'file,title\nharbour,"Dawn\nnews,Dusk', "line 2: a cell starts with a quote"),
        ("a.xlsx", "file,title", "cannot be opened as a workbook"),
        ("a.info.json", '{"id": "x",\n"title": }', "line 2: not valid JSON"),
        ("a.json", '{"crosscut_judgments": 2}', "describes no video"),
        ("a.xml", "<tt/>", "not PBCore"),
        ("a.xml", "\n<pbcoreCollection>\n</a>", "line 3: not valid XML"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><pbcoreCollection/>', "declares an XML entity"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, message):
    with pytest.raises(CrosscutError, match=f"{name}: .*{message}"):
        read(content, name)


def test_a_folder_gives_its_sidecars_and_passes_over_other_files(read, tmp_path):
    info = {"id": "abc", "title": "1,200", "upload_date": "20160625", "tags": ["a; b", "c"], "formats": [{}]}
    (tmp_path / "harbour.info.json").write_text(json.dumps(info))
    (tmp_path / "list.info.json").write_text(json.dumps({"_type": "playlist", "id": "news", "title": "Mine"}))
    (tmp_path / "harbour.xml").write_text("<tt/>")
    records = """<p:pbcoreCollection xmlns:p="http://www.pbcore.org/PBCore/PBCoreNamespace.html">
        <p:pbcoreDescriptionDocument><p:pbcoreIdentifier>cpb-aacip/508-g44hm5390k</p:pbcoreIdentifier>
          <p:pbcoreTitle>Whole</p:pbcoreTitle><p:pbcoreAssetDate dateType="broadcast">1/22/2003</p:pbcoreAssetDate>
          <p:pbcorePart><p:pbcoreTitle>Part</p:pbcoreTitle></p:pbcorePart></p:pbcoreDescriptionDocument>
        <p:pbcoreDescriptionDocument><p:pbcoreTitle>Copies</p:pbcoreTitle>
          <p:pbcoreInstantiation><p:instantiationIdentifier>video.mxf</p:instantiationIdentifier></p:pbcoreInstantiation>
          <p:pbcoreInstantiation><p:instantiationLocation>2019/news.mp4</p:instantiationLocation></p:pbcoreInstantiation>
        </p:pbcoreDescriptionDocument></p:pbcoreCollection>"""
    (tmp_path / "records.xml").write_text(records)
    uploaded, broadcast = ("2016-06-25",), ("2003-01-22",)
    assert read(tmp_path).fields == {
        "harbour": {
            "title": ("1,200",),
            "id": ("abc",),
            "tags": ("a; b", "c"),
            "date": uploaded,
            "upload_date": uploaded,
        },
        "cpb-aacip-508-g44hm5390k": {
            "title": ("Whole",),
            "identifier": ("cpb-aacip/508-g44hm5390k",),
            "date": broadcast,
            "broadcast_date": broadcast,
        },
        "video": {"title": ("Copies",)},
        "news~2": {"title": ("Copies",)},
    }


def test_real_files_of_yt_dlp_and_of_a_broadcaster(read, shared):
    fields = read(shared / "broadcast").fields
    assert {video: (own["title"], own.get("series"), own.get("date")) for video, own in fields.items()} == {
        "Epic_[KdsN9YhkDrY]": (("Epic Ramadan - Video Background HD1080p",), None, ("2016-06-25",)),
        "cpb-aacip-508-g44hm5390k": (("Racing the Rez",), None, None),
        "cpb-aacip-114-90dv49m9.h264": (("Sweets",), ("Making It Here",), ("2003-01-22",)),
    }
    assert len(fields["cpb-aacip-114-90dv49m9.h264"]["contributor"]) > 1
