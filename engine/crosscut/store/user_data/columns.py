"""Names the positions in a row of the `judgments` table. Such a row is called a step, since it is one act of judging.

Rows stay plain tuples, because the history stores them as JSON and handles all tables alike.
"""

STEP_ID, QUERY, ASSESSOR, GRADE, NOTE, ACTION, TIME = 0, 1, 5, 6, 7, 8, 9
# The query, and the target's video, start and end.
QUERY_AND_TARGET = slice(1, 5)
# The same with the assessor. Of the steps that share this key, the latest one holds.
JUDGMENT_KEY = slice(1, 6)
# A row of `verdicts` has the same columns as far as the grade, and then its time.
VERDICT_TIME = 7
# The assessor's position in a row of the `marks` table.
MARK_ASSESSOR = 4
