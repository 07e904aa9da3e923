description: Three model-written examples, from which a base model learns the task and the answer line.
# Small models copy the examples' length, so each works through every sentence of its question.
examples:
  - user: Mia has 4 pens. Tom has 3 more pens than Mia. Eva has twice as many pens as Tom. Then Eva loses 5 pens. How many pens does Eva have now?
    assistant: |-
      Mia has 4 pens.
      Tom has 3 more than Mia, so Tom has 4 + 3 = 7 pens.
      Eva has twice as many as Tom, so Eva has 2 * 7 = 14 pens.
      Then Eva loses 5, so Eva has 14 - 5 = 9 pens.
      ANSWER: 9
  - user: Noor has 14 rolls. Kim has 6 fewer rolls than Noor. Then Kim bakes 2 more rolls. How many rolls does Kim have now?
    assistant: |-
      Noor has 14 rolls.
      Kim has 6 fewer than Noor, so Kim has 14 - 6 = 8 rolls.
      Then Kim bakes 2 more, so Kim has 8 + 2 = 10 rolls.
      ANSWER: 10
  - user: Ida has 2 hats. Ben has 3 times as many hats as Ida. Joy has 1 hat fewer than Ben. Then Joy buys 8 hats. How many hats does Joy have now?
    assistant: |-
      Ida has 2 hats.
      Ben has 3 times as many as Ida, so Ben has 3 * 2 = 6 hats.
      Joy has 1 fewer than Ben, so Joy has 6 - 1 = 5 hats.
      Then Joy buys 8, so Joy has 5 + 8 = 13 hats.
      ANSWER: 13
