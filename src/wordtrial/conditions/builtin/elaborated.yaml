format: 1
description: Six metacognitive questions and no ban.
instruction: |
  As you work through the problem, ask yourself these questions:
  1. Which elements form the core of this problem?
  2. What am I taking for granted, and does the problem support it?
  3. Could the problem be read in another way?
  4. Does each step of my argument follow from the steps before it?
  5. What is the strongest objection to my conclusion?
  6. How much weight does each piece of evidence deserve?
