"""Words, sentences, ban lists and their matching, and etymology."""
