format: 1
description: Bans every form of "to be", and asks again after a violation.
ban: e_prime
instruction: |
  Their contractions count too, wherever 's, 're or 'm stands for one of these words.
  Reword along these lines:
  - "X is a Y" becomes "X belongs to the class Y"
  - "X is like Y" becomes "X resembles Y"
  - "X is the cause of Y" becomes "X produces Y"
  - "The total is 12" becomes "The total comes to 12"
  - "There are two cases" becomes "Two cases arise"
  - "The claim was tested" becomes "Someone tested the claim"
  - "This could be false" becomes "This could fail to hold"
  - "I am confident" becomes "The evidence supports this"
retries: 3
