format: 1
description: The input in Germanic vocabulary, by swapping single words.
rewrite:
  register: germanic
  depth: minimal
  brief: >-
    Rewrite the text in Anglish: English built from words of Germanic origin. Wherever you can,
    replace a word that came from Latin, French or Greek with one from Old English or Norse, such
    as "begin" for "commence", "buy" for "purchase" and "understand" for "comprehend". Use words
    that a reader of today knows. Whatever is ambiguous in the text must stay ambiguous.
