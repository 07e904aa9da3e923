format: 1
description: Bans every form of "to have".
ban: no_have
instruction: |
  Their contractions count too, wherever 've, 's or 'd stands for one of these words.
  Reword along these lines:
  - "X has three parts" becomes "X consists of three parts"
  - "She has a car" becomes "She owns a car"
  - "X has the property P" becomes "X shows the property P"
  - "X has an effect on Y" becomes "X affects Y"
  - "We have to check" becomes "We must check"
  - "They have finished" becomes "They finished"
  - "Having read the premises" becomes "After reading the premises"
