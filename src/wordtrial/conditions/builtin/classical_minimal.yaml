format: 1
description: The input in Latinate vocabulary, by swapping single words.
rewrite:
  register: latinate
  depth: minimal
  brief: >-
    Rewrite the text in Latinate English. Wherever you can, replace a word of Germanic origin with
    one that came from Latin, French or Greek, such as "commence" for "begin", "purchase" for "buy"
    and "comprehend" for "understand". Use words that a reader of today knows. Whatever is
    ambiguous in the text must stay ambiguous.
