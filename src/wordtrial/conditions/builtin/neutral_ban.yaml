format: 1
description: Bans 20 intensifiers and hedges.
ban: neutral_ban
instruction: |
  Choose a precise alternative in their place:
  - a figure or a comparison, such as "3% higher" or "twice as long"
  - one word that carries the meaning alone, such as "enormous" or "essential"
  - the plain statement, with no modifier
