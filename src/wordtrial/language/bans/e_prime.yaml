# Every form of "to be". The grammar adds the contractions 'm, 're and 's.
words: [is, isn't, am, are, aren't, was, wasn't, were, weren't, be, been, being]
grammar: be
