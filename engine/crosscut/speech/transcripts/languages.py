"""Normalises the tags of the languages that Whisper knows."""

import re

# Each entry is a code followed by its other spellings: ISO 639-2 T and B, withdrawn codes and Whisper's name.
_TABLE = """
af afr afrikaans, am amh amharic, ar ara arb arabic, as asm assamese, az aze azerbaijani, ba bak bashkir,
be bel belarusian, bg bul bulgarian, bn ben bengali, bo bod tib tibetan, br bre breton, bs bos bosnian,
ca cat catalan, cs ces cze czech, cy cym wel welsh, da dan danish, de deu ger german, el ell gre greek,
en eng english, es spa spanish, et est estonian, eu eus baq basque, fa fas per persian, fi fin finnish,
fo fao faroese, fr fra fre french, gl glg galician, gu guj gujarati, ha hau hausa, haw hawaiian,
he heb iw hebrew, hi hin hindi, hr hrv croatian, ht hat haitian, hu hun hungarian, hy hye arm armenian,
id ind in indonesian, is isl ice icelandic, it ita italian, ja jpn japanese, jv jav jw javanese,
ka kat geo georgian, kk kaz kazakh, km khm khmer, kn kan kannada, ko kor korean, la lat latin,
lb ltz luxembourgish, ln lin lingala, lo lao, lt lit lithuanian, lv lav latvian, mg mlg malagasy,
mi mri mao maori, mk mkd mac macedonian, ml mal malayalam, mn mon mongolian, mr mar marathi,
ms msa may malay, mt mlt maltese, my mya bur burmese myanmar, ne nep nepali, nl nld dut dutch,
nn nno nynorsk, no nor nb nob norwegian, oc oci occitan, pa pan punjabi, pl pol polish, ps pus pashto,
pt por portuguese, ro ron rum romanian, ru rus russian, sa san sanskrit, sd snd sindhi, si sin sinhala,
sk slk slo slovak, sl slv slovenian, sn sna shona, so som somali, sq sqi alb albanian, sr srp serbian,
su sun sundanese, sv swe swedish, sw swa swahili, ta tam tamil, te tel telugu, tg tgk tajik, th tha thai,
tk tuk turkmen, tl tgl fil tagalog, tr tur turkish, tt tat tatar, uk ukr ukrainian, ur urd urdu,
uz uzb uzbek, vi vie vietnamese, yi yid ji yiddish, yo yor yoruba, yue cantonese, zh zho chi cmn chinese
"""
_CODES = {tag: row.split()[0] for row in _TABLE.split(",") for tag in row.split()}


def language_code(tag: str | None) -> str | None:
    """Return the ISO 639-1 code for a BCP 47 or ISO 639-2 tag, or None if the tag is unknown.

    Hawaiian and Cantonese have no such code, and are returned as `haw` and `yue`.
    """
    return _CODES.get(re.split(r"[-_ ]", (tag or "").strip().lower())[0])
