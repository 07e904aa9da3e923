format: 1
description: The input in its own vocabulary, with pronouns resolved and the order of events marked.
rewrite:
  brief: >-
    Make the text easier to follow without changing its vocabulary. Where a pronoun could refer to
    more than one person or thing, put the name or noun in its place. Where the order of events is
    only implied, add a short marker of time, such as "earlier" or "after that". Spell out only
    what the text already implies, and draw no conclusion from it.
  checks:
    max_length: 1.25
    length_slack: 8
    sentence_tolerance: 0.2
    min_words_changed: 0
