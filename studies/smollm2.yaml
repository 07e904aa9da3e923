# The six ban conditions on level-0 sums, on a model that runs on two CPU cores.
# Detectable effect: 19.6 points. Calls: 360. Cost: no price.
format: 1
name: smollm2
models:
  - model: hf/HuggingFaceTB/SmolLM2-360M-Instruct
    settings: {max_tokens: 192}
conditions: [control, e_prime, no_have, elaborated, neutral_ban, placebo_ban]
tasks:
  - {task: math_word_problems, items: generated, difficulty: 0, count: 60}
temperatures: [0]
retries: 0
primary: [e_prime, no_have, elaborated, neutral_ban, placebo_ban]
