"""Measures the quality of rankings against relevance judgments.

For a collection's own judgments, start with `grades`, which merges the assessors' judgments into one grade for each
target, and `measures`, which computes precision and nDCG from those grades. `comparison` compares rankings with a
significance test, `fitting` learns channel weights, and `agreement` measures agreement between assessors.

`official` scores run files against qrels files, as the benchmarks' own scorers do.
"""
