"""The tables of people.sqlite. A change is a new migration at the end; earlier ones are never edited."""

MIGRATIONS = [
    [
        "CREATE TABLE videos (name TEXT PRIMARY KEY, duration REAL, removed INTEGER NOT NULL DEFAULT 0)",
        "CREATE TABLE contents (content TEXT PRIMARY KEY, video TEXT NOT NULL)",
        "CREATE INDEX contents_by_video ON contents (video)",
        """CREATE TABLE anchors (
            id TEXT PRIMARY KEY, video TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL,
            name TEXT NOT NULL, made INTEGER NOT NULL)""",
        "CREATE INDEX anchors_by_span ON anchors (video, start, end)",
        """CREATE TABLE judgments (
            id TEXT PRIMARY KEY, query TEXT NOT NULL, video TEXT NOT NULL, start REAL NOT NULL,
            end REAL NOT NULL, assessor TEXT NOT NULL, grade INTEGER, note TEXT NOT NULL,
            action TEXT NOT NULL, time INTEGER NOT NULL)""",
        "CREATE INDEX judgments_by_query ON judgments (query, video, start, end, assessor, time)",
        "CREATE INDEX judgments_by_assessor ON judgments (assessor, time)",
        """CREATE TABLE marks (
            query TEXT NOT NULL, video TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL,
            assessor TEXT NOT NULL, liked INTEGER NOT NULL, PRIMARY KEY (query, assessor, video, start, end))""",
        "CREATE TABLE shelf (kind TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (kind, name))",
    ],
    [
        """CREATE TABLE changes (
            id INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE, time INTEGER NOT NULL, author TEXT NOT NULL,
            kind TEXT NOT NULL, summary TEXT NOT NULL, effect TEXT NOT NULL, source TEXT, undoes INTEGER,
            renames TEXT NOT NULL)""",
        """CREATE TABLE change_edits (
            change INTEGER NOT NULL, part TEXT NOT NULL, edits TEXT NOT NULL, PRIMARY KEY (change, part))""",
        "CREATE INDEX removed_videos ON videos (name) WHERE removed",  # readers ask for these before each ranking
    ],
    [
        """CREATE TABLE selects (
            id TEXT PRIMARY KEY, bin TEXT NOT NULL, video TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL,
            name TEXT NOT NULL, note TEXT NOT NULL, place INTEGER NOT NULL)""",
    ],
    [
        """CREATE TABLE verdicts (
            id TEXT PRIMARY KEY, query TEXT NOT NULL, video TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL,
            assessor TEXT NOT NULL, grade INTEGER, time INTEGER NOT NULL)""",
        "CREATE INDEX verdicts_by_query ON verdicts (query)",
    ],
    [
        """CREATE TABLE corrections (
            video TEXT NOT NULL, id TEXT NOT NULL, time INTEGER NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL,
            whole_video INTEGER NOT NULL, places TEXT NOT NULL, PRIMARY KEY (video, id))""",
    ],
    [
        "CREATE TABLE fields (video TEXT NOT NULL, name TEXT NOT NULL, texts TEXT NOT NULL, PRIMARY KEY (video, name))",
        "CREATE INDEX fields_by_name ON fields (name, video)",
    ],
]
