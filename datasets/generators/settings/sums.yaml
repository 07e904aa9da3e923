# SmolLM2-360M answers a story that opens with some other names, such as Grace or Ben, in numbered
# steps that run on past the answer. Measure it again before adding one.
people: {Anna: she, Carlos: he, Dana: she, Farid: he, Hugo: he, Leo: he, Maya: she, Mei: she,
  Ravi: he, Sofia: she}
possessives: {she: her, he: his}
things: [apples, oranges, pencils, stickers, marbles, cookies, books, stamps, balloons, cards]

start: "{name} has {n} {things}."
comparisons:
  more: {sign: "+", text: "{other} has {n} more {things} than {name}."}
  fewer: {sign: "-", text: "{other} has {n} fewer {things} than {name}."}
  times: {sign: "*", text: "{other} has {multiple} as many {things} as {name}."}
  half: {sign: "/", n: 2, text: "{other} has half as many {things} as {name}."}
changes:
  gain: {sign: "+", text: "{who} gets {n} more {things}."}
  loss: {sign: "-", text: "{who} gives away {n} {things}."}
  double: {sign: "*", n: 2, text: "{who} doubles {their} number of {things}."}
questions:
  comparisons: How many {things} does {name} have?
  changes: How many {things} does {name} have now?
