"""Studies: from a study file to a folder of rewrites and Inspect logs.

- What a study asks for, with no model call: `file` and `models` as written, `study` once loaded,
  and `cells`, each one arm of one task on one model. `plan` forecasts their cost.
- Running it: `runner` goes through the stages under `options`, and ends with an `outcome`. Cells
  become `jobs`, which `executors` or a Dask `cluster` hand to `evaluation`, where `pacing` keeps
  the arms side by side.
- Its calls: `providers` watches each one, `redaction` keeps keys out of errors, and `spend`,
  `tally` and `progress` count.
- Its `folder`: the `locks`, the logs already `stored`, and the plan's `record`.
- Rewritten inputs: `translation` runs the `rewriting` stage, and `validation` and `targets` choose
  the items to rewrite again.
- Commands of their own: `rescore` and `suggest`.
"""
