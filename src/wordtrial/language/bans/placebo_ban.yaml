# Twenty adverbs that a reply would never use, each as long as its counterpart in neutral_ban.
words: [lief, amain, verily, forsooth, yarely, archly, anon, primly, jauntily, waggishly,
  churlishly, skittishly, huffily, sluggardly, dourly, foppishly, impishly, raffishly,
  snappishly, mawkishly]
