format: 1
description: The wording of neutral_ban, with 20 words that a reply would never use.
ban: placebo_ban
instruction: |
  Choose a precise alternative in their place:
  - a figure or a comparison, such as "3% higher" or "twice as long"
  - one word that carries the meaning alone, such as "enormous" or "essential"
  - the plain statement, with no modifier
placebo: true
