"""Fits a recipe's weights to judgments."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crosscut.base.errors import CrosscutError
from crosscut.base.strings import counted
from crosscut.domain.controls import Kind
from crosscut.domain.judging import Anchor, Question, Topic, asked_by
from crosscut.domain.recipe import Fit, Fold, Recipe
from crosscut.evaluation.fitting import FEWEST_QUERIES, Example, Numbers, fit_weights, folds_of, held_out_weights
from crosscut.evaluation.grades import QueryGrades
from crosscut.ranking.ranker import Ranker, Scored


@dataclass(frozen=True, slots=True)
class Fitted:
    """`before` and `after` are nDCG@10 among the judged targets, on queries that were left out of the fit.

    `anchors` is the number of those queries, which are topics if `noun` says so.
    """

    recipe: Recipe
    anchors: int
    before: float
    after: float
    noun: str = "anchor"

    @property
    def summary(self) -> str:
        weights = ", ".join(f"{channel} {weight:g}" for channel, weight in (self.recipe.weights or {}).items())
        verdict = "" if self.after > self.before else ", so the fit is no better than where it started"
        return (
            f"fitted {weights}. On {counted(self.anchors, self.noun)} left out in turn, nDCG@10 of the judged "
            f"targets goes from {self.before:.3f} to {self.after:.3f} ({self.after - self.before:+.3f}){verdict}"
        )


def fit_recipe(ranker: Ranker, recipe: Recipe, judged: Mapping[Question, QueryGrades]) -> Fitted:
    """Fits the usual channels, and any other that the recipe uses. `judged` has only anchors, or only topics."""
    kind: Kind = "search" if any(isinstance(question, Topic) for question in judged) else "anchor"
    noun, registry = "topic" if kind == "search" else "anchor", ranker.registry
    registry.check(recipe)
    recipe = _before_fitting(recipe, judged)
    for reranker in registry.rerankers:
        recipe = reranker.for_fitting(recipe) if kind in reranker.controls[0].kinds else recipe
    weights = registry.weights(recipe, kind, ranker.model) or registry.usual_weights(kind, ranker.model)
    names = [
        name
        for name, channel in registry.channels.items()
        if kind in channel.kinds and (channel.always_fitted or name in weights)
    ]
    if not (start := np.array([weights.get(name, 0.0) for name in names])).any():
        raise CrosscutError(f"no channel with a weight in {recipe.name} applies to {noun}s: start from another recipe")
    # A channel that starts with no weight needs a tiny one, or its similarities would not be worked out.
    trial = replace(recipe, weights={name: weights.get(name, 1e-9) for name in names}, context=0, feedback=0)
    examples = {}
    for question, grades in judged.items():
        scored = ranker.score_pool(asked_by(question), trial, grades)
        if scored and (example := _example(scored, grades, names)):
            examples[question] = example
    if len(examples) < FEWEST_QUERIES:
        needed = f"{FEWEST_QUERIES} {noun}s whose judged targets differ in grade"
        raise CrosscutError(f"fitting needs {needed}, and there are {len(examples)}")
    fit, after = _cross_validated(examples, names, start)
    before = statistics.fmean(example.ndcg(start) for example in examples.values())
    return Fitted(replace(recipe, weights=fit.weights, fit=fit), len(examples), before, after, noun)


def query_folds(questions: Sequence[Question]) -> list[int]:
    """Returns each query's fold for cross-validation. Anchors of one video are left out together."""
    return folds_of([one.span.video if isinstance(one, Anchor) else one.id for one in questions])


def _before_fitting(recipe: Recipe, judged: Mapping[Question, QueryGrades]) -> Recipe:
    """A second fit starts where the first did. Starting from its result would let every fold see its own answers."""
    was_fitted_here = recipe.fit and any(recipe.fit.fold_of(question.id) for question in judged)
    return recipe.with_fit_replaced(recipe.fit.start) if recipe.fit and was_fitted_here else recipe


def _cross_validated(examples: Mapping[Question, Example], names: Sequence[str], start: Numbers) -> tuple[Fit, float]:
    """Fits to all the examples, and once without each fold. Also returns the mean nDCG on the folds left out."""

    def by_name(weights: Numbers) -> dict[str, float]:
        return dict(zip(names, weights.tolist(), strict=True))

    fold_of = dict(zip(examples, query_folds(list(examples)), strict=True))
    held_out = held_out_weights(list(examples.values()), list(fold_of.values()), start)
    folds = tuple(
        Fold(tuple(question.id for question, own in fold_of.items() if own == fold), by_name(weights))
        for fold, weights in held_out.items()
    )
    fit = Fit(by_name(start), by_name(fit_weights(list(examples.values()), start)), folds)
    return fit, statistics.fmean(example.ndcg(held_out[fold_of[one]]) for one, example in examples.items())


def _example(scored: Scored, grades: QueryGrades, names: Sequence[str]) -> Example | None:
    """None if all the targets have one grade, which says nothing about their order."""
    scorer, rows = scored.scorer, np.flatnonzero(scored.eligible)
    given = np.array([max(grades[scorer.scope.table.span(row)], 0) for row in rows.tolist()])
    if len(set(given)) < 2:
        return None
    # A score is a weighted mean of the channels plus the rerankers' shares. Adding those shares to every channel
    # gives the same score, so the weights are fitted with the rerankers in place.
    reranked = sum(values[rows] for name, values in scored.shares.items() if name not in scorer.weights)
    columns, found = np.zeros((len(rows), len(names))), np.zeros((len(rows), len(names)), bool)
    for channel, similarities in scorer.channels.items():
        column = names.index(channel.name)
        columns[:, column] = (similarities.values[rows] + reranked) / scorer.spreads[channel.name]
        found[:, column] = similarities.found[rows]
    return Example(columns, given, found)
