# The vocabulary-ban paper's 20 intensifiers and hedges, and its three exemptions.
words: [very, quite, rather, somewhat, really, pretty, just, fairly, slightly, extremely,
  incredibly, absolutely, totally, completely, simply, basically, actually, literally,
  definitely, certainly]
exempt: [rather than, but rather, just as]
grammar: filler
