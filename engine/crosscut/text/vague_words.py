"""Common English words that can be said of any subject. A search matches them, but they describe no picture."""

VAGUE_WORDS = frozenset(
    """
    above absolutely according across add ago ahead allow almost along already amazing amount anything anyone anyway
    area around ask available away back bad based basically became become began begin behind believe below best better
    big bit bring brought call came cannot case certain certainly clear clearly close come coming completely consider
    continue couple course create current currently day decade definitely different during early easy eight either else
    end enough entire especially essentially everybody everyone everything exactly example fact far feel felt few fifty
    final finally find first five follow form forward found four full further future gave general gets getting give
    given giving goes gone gonna good gotta great guess guy half happen hard having hear heard hello help hey hi high
    hope huge hundred idea important include including increase indeed instead interesting issue itself keep kept kind
    knew know known large last later least leave left less let level likely little long look lot low made main major
    make making matter maybe mean meant might million billion minute moment month move moving need needed new next nice
    nine nothing number obviously old order others overall own part particular particularly past people per percent
    perhaps person place please plus point possible pretty probably problem process provide put putting question quite
    rate real reason recent related remember result right said saw say second see seem seen sense set seven several
    show shown side significant similar simple simply six small somebody someone sometimes soon sort specific start
    step stuff sure system take taken taking talk tell ten term thank themselves think third thought thousand three
    throughout time today together told took total toward tried true try turn twenty two type understand upon use used
    useful usual usually various wanna want week welcome went whatever whole wish work worth wrong year
    """.split()  # noqa: SIM905
)
_ENDINGS = ("", "s", "ed", "ing", "er", "est")


def is_vague(word: str) -> bool:
    """Whether a lower-case word is one of them, or a regular form of one."""
    return any(word.removesuffix(ending) in VAGUE_WORDS for ending in _ENDINGS)
