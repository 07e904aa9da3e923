"""Studies: from a study file to a folder of rewrites and Inspect logs.

`spec` is what a study asks for, `plan` forecasts its cost, and `run` takes it through its stages.
`rewriting` makes the reworded inputs. `rescore` and `suggest` are commands of their own.
"""
