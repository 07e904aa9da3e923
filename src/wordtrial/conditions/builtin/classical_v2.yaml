format: 1
description: The input in Latinate vocabulary, rephrased where that reads better.
rewrite:
  register: latinate
  depth: full
  brief: >-
    Rewrite the text in Latinate English. Wherever you can, replace a word of Germanic origin with
    one that came from Latin, French or Greek, such as "commence" for "begin", "purchase" for "buy"
    and "comprehend" for "understand". Use words that a reader of today knows. You may rephrase
    within a sentence so that it reads naturally.
