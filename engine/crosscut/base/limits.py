"""The sizes past which input is refused. docs/limits.md lists them."""

MAX_SECONDS = 48 * 3600
MAX_PIXELS = 16_384 * 8_704
MAX_TEXT_BYTES = 128 * 2**20
MAX_BULK_TEXT_BYTES = 2 * 2**30  # LibSVM files and exported judgments
MAX_WORKBOOK_BYTES = 512 * 2**20  # a catalogue's .xlsx or .ods, unpacked
MAX_QUERY_CHARACTERS = 2_000
MAX_QUERY_PARTS = 20
MAX_CORRECTION_CHARACTERS = 1_000
MAX_NAMES = 5_000
MAX_NAME_CHARACTERS = 60
MAX_FEATURE_ROWS = 5_000_000
MAX_FEATURE_DIMENSIONS = 32_768
MAX_FEATURE_BYTES = 64 * 2**30
MAX_LABEL_QRELS = 20_000_000  # lines of a qrels file that is made from labels
MAX_STUDY_RUNS = 1_000  # its recipes and the points of its grids, times its seeds
MAX_STUDY_DEPTH = 10_000
