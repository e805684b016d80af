"""Scores a study's lists: its recipes and runs against each other, and each grid by itself and on held-out queries."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from crosscut.api.comparing import Lists as Targets
from crosscut.api.comparing import kind_of, measured
from crosscut.api.studies.grades import Grades
from crosscut.api.studies.planning import Plan, System
from crosscut.api.studies.ranking import Lists
from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.base.wording import listed_with_and
from crosscut.domain.studies import StudyFile, Value
from crosscut.evaluation.comparison import Comparison, Results, compare, query_names
from crosscut.evaluation.measures import LABELS, Measures
from crosscut.evaluation.tuning import best_setting, held_out_choices
from crosscut.ranking.fitting import query_folds


@dataclass(frozen=True, slots=True)
class GridScores:
    """Every point of a grid on all the queries. `best` is a position in `points`."""

    comparison: Comparison
    points: list[Mapping[str, Value]]
    best: int


@dataclass(frozen=True, slots=True)
class Scores:
    """`runs` has the lists of each system for each seed, by the name of its files."""

    comparison: Comparison
    grids: dict[str, GridScores]
    runs: dict[str, Sequence[Targets]]


class Scorer:
    """`caveats` gives the sentences for the caption of a table of the named recipes."""

    def __init__(
        self,
        study: StudyFile,
        plan: Plan,
        grades: Grades,
        lists: Mapping[str, Sequence[Lists]],
        caveats: Callable[[Iterable[str]], list[str]],
    ) -> None:
        self._study, self._plan, self._grades, self._lists, self._caveats = study, plan, grades, lists, caveats
        self._runs: dict[str, Sequence[Targets]] = {name: [one.targets for one in own] for name, own in lists.items()}

    def scores(self) -> Scores:
        study, grids, remarks = self._study, {}, []
        rows = {name: study.row_names.get(name, name) for name in (*study.recipes, *study.runs)}
        for name in study.grids:
            tuned, row = f"{name}=tuned", f"{rows[name]}, tuned"
            grids[name], self._runs[tuned], remark = self._tuned(name, row)
            rows[tuned] = row
            remarks.append(remark)
        if study.baseline:
            rows = {study.baseline: rows[study.baseline]} | rows
        remarks += self._seed_remarks([name for name in rows if name in self._lists])
        own_notes = (note for name in rows if name in self._lists for one in self._lists[name] for note in one.notes)
        notes = list(dict.fromkeys([*self._grades.notes, *own_notes]))
        comparison = self._compare({row: self._measures(name) for name, row in rows.items()}, notes)
        return Scores(self._with_caveats(comparison, study.recipes, *remarks), grids, self._runs)

    def _tuned(self, name: str, row: str) -> tuple[GridScores, list[Targets], str]:
        """Returns a grid's scores, the lists in which each query has the point that is best on others, and a remark."""
        points: list[System] = [one for one in self._plan.systems if one.point and one.recipe.name == name]
        comparison = self._compare({one.row: self._measures(one.name) for one in points}, [])
        scores, questions = [result.anchors for result in comparison.contenders], list(self._grades.judged)
        folds = {question.id: fold for question, fold in zip(questions, query_folds(questions), strict=True)}
        if (count := len(set(folds.values()))) < 2:
            raise CrosscutError("a grid needs two judged queries, so that its best setting can be scored on another")
        chosen = held_out_choices(scores, folds)
        lists: list[Targets] = [
            {id: self._runs[points[point].name][seed][id] for id, point in chosen.items()}
            for seed in range(len(self._plan.seeds))
        ]
        best, by = best_setting([list(own.values()) for own in scores]), LABELS[self._plan.by]
        caution = (
            f"The best {by} here ({points[best].row}) is chosen on the queries that it is scored on, which flatters "
            f"it. The fair score is the row “{row}” of the results."
        )
        by_fold = Counter({fold: points[chosen[id]].row for id, fold in folds.items()}.values())
        winners = "; ".join(f"{point} in {times}" for point, times in by_fold.most_common())
        remark = (
            f"In “{row}”, each of {count} folds of the queries has the best of {counted(len(points), 'setting')} "
            f"by {by} on the other folds ({winners})."
        )
        if all(self._runs[point.name] == self._runs[points[0].name] for point in points):
            caution = remark = f"Every setting in the grid of “{row}” gives the same rankings, so it tunes nothing."
        return (
            GridScores(self._with_caveats(comparison, [name], caution), [one.point for one in points], best),
            lists,
            remark,
        )

    def _seed_remarks(self, names: Sequence[str]) -> list[str]:
        """Several seeds that give one result must not pass for evidence that the result is stable."""
        if len(self._plan.seeds) < 2:
            return []
        unchanged, closed_form, remarks = [], [], []
        for first, *others in (self._lists[name] for name in names if name in self._study.recipes):
            if all(other.targets == first.targets for other in others):
                unchanged.append(first.row)
            if first.is_closed_form:
                closed_form.append(first.row)
        if unchanged:
            remarks.append(f"The seed changes nothing in {listed_with_and(unchanged)}.")
        if closed_form:
            remarks.append(
                f"The BiDNN of {listed_with_and(closed_form)} is solved in closed form: a seed only draws its "
                "held-out videos and samples."
            )
        return remarks

    def _with_caveats(self, comparison: Comparison, recipes: Iterable[str], *own: str) -> Comparison:
        return replace(comparison, caveats=(*own, *self._caveats(recipes)))

    def _measures(self, name: str) -> list[Mapping[str, Measures]]:
        return [measured(targets, self._grades.judged, self._study.rerank) for targets in self._runs[name]]

    def _compare(self, results: Results, notes: list[str]) -> Comparison:
        judged = self._grades.judged
        return compare(results, self._plan.by, notes, self._plan.measures, query_names(judged), kind_of(judged))
