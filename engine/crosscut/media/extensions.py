"""The file extensions of media, of transcripts and of other known files, in lower case and with the dot."""


def _dotted(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


MEDIA = _dotted("""
    264 265 3g2 3gp 3gpp amv asf av1 avi bik dav dif divx dv dvr-ms evo f4v flv gxf h261 h263 h264 h265 hevc
    ismv ivf lxf m1v m2p m2t m2ts m2v m4v mj2 mjpeg mjpg mk3d mkv mod mov mp4 mpe mpeg mpg mpv mts mxf nsv nut
    obu ogm ogv ogx qt rm rmvb tod tp trp ts vc1 vob vro webm wmv wtv y4m
    aac ac3 adts aif aifc aiff amr ape au awb bwf caf dff dsf dss dts eac3 ec3 f4a flac g722 gsm m4a m4b m4r
    mka mlp mp1 mp2 mp3 mpa mpc mpga oga ogg oma opus ra rf64 shn snd sph spx tak thd tta voc w64 wav wave
    weba wma wv
""")

TRANSCRIPT = _dotted("srt vtt sbv ass ssa json xml ctm json3 ttml dfxp itt smi sami scc stl sub lrc")

NOT_MEDIA = TRANSCRIPT | _dotted("""
    csv doc docx eml epub htm html jsonl key log md nfo odp ods odt pages pdf ppt pptx ps rst rtf tex tsv txt
    xls xlsx
    ai arw avif bmp cr2 cr3 dng dpx eps exr gif heic heif ico jp2 jpeg jpg jxl nef png psd svg tga thm tif
    tiff webp xcf
    idx mcc prtranscript srv1 srv2 srv3 sup
    asx bup cue edl ifo m3u m3u8 mpd pls sdp xmp xspf
    bat c cfg class conf cpp css db dll dylib exe go h ini ipynb jar java js lnk lock npy npz o otf php plist
    py pyc rb rs safetensors sh so sql sqlite toml ttf url woff woff2 yaml yml
    7z bz2 dmg gz iso rar tar tgz xz zip zst
    asc crc ffp md5 mhl par2 sfv sha1 sha256 sha512 sig torrent
""")
