"""Reads what the assessors' work adds up to: the merged grades, the verdicts, and how far the assessors agree."""

from dataclasses import dataclass

from crosscut.base.errors import CrosscutError
from crosscut.domain.judging import Verdict
from crosscut.domain.spans import Span
from crosscut.evaluation.agreement import AgreementReport, agreement_report
from crosscut.evaluation.grades import merged_grades
from crosscut.store.user_data import UserData


@dataclass(frozen=True, slots=True)
class Grading:
    _user_data: UserData

    def merged(self, assessor: str | None = None, query: str | None = None) -> dict[str, dict[Span, int]]:
        """Returns one grade for each judged span, by the id of its anchor or topic, for one id or for all.

        These are the grades that measures and exports use. A verdict counts in place of the assessors' grades. With
        `assessor`, they are that person's own grades, without any verdict, and a name that has none is refused.
        """
        with self._user_data.database.snapshot():
            judgments = self._user_data.judgments.current(query)
            if assessor is None:
                return merged_grades(judgments, self.verdicts(query))
            own = [judgment for judgment in judgments if judgment.assessor == assessor]
            if not own:
                self._require_assessor(assessor)
            return merged_grades(own)

    def verdicts(self, query: str | None = None) -> list[Verdict]:
        """Returns the verdicts that hold now, for one anchor's or topic's id, or for all."""
        return self._user_data.verdicts.current(query)

    def agreement(self) -> AgreementReport:
        """Returns how far the assessors agree, and the targets on which they differ."""
        with self._user_data.database.snapshot():
            judgments, verdicts = self._user_data.judgments.current(), self.verdicts()
        return agreement_report(judgments, verdicts)

    def _require_assessor(self, name: str) -> None:
        known = sorted({judgment.assessor for judgment in self._user_data.judgments.current()})
        if name not in known:
            has_verdicts = any(verdict.assessor == name for verdict in self.verdicts())
            problem = "has only given verdicts, which are nobody's own grades" if has_verdicts else "has judged nothing"
            raise CrosscutError(f"{name!r} {problem}; the assessors are: {', '.join(known) or 'none'}")
