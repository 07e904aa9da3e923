format: 1
description: The input in Germanic vocabulary, rephrased where that reads better.
rewrite:
  register: germanic
  depth: full
  brief: >-
    Rewrite the text in Anglish: English built from words of Germanic origin. Wherever you can,
    replace a word that came from Latin, French or Greek with one from Old English or Norse, such
    as "begin" for "commence", "buy" for "purchase" and "understand" for "comprehend". Use words
    that a reader of today knows. You may rephrase within a sentence so that it reads naturally.
