format: 1
instruction: Write short sentences.
ban:
  words: [delve]
  inflections: true
  phrases: ["not just ... but"]
  punctuation: ["!"]
  exempt: [delve deep]
retries: 1
tags: {frequency: rare}
