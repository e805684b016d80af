"""Scores a run as the benchmarks' own scorers do: sh_eval for spans, and trec_eval and sample_eval for shots.

Start with `scoring`, which has `evaluate`. It scores each query with `spans` (which uses `intervals`, `relevance` and
`maisp`) or with `shots` (which uses `inferred_ap`). docs/scoring.md defines the measures.
"""

from crosscut.evaluation.official.scoring import CUTOFFS, Evaluation, evaluate

__all__ = ["CUTOFFS", "Evaluation", "evaluate"]
