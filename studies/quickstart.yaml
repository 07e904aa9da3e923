# The vocabulary-ban paper's five conditions, small enough for a laptop with no GPU.
# This model is near chance, so the run shows the machinery and settles nothing.
# For another model, add `--model openai/gpt-4o-mini --log-dir logs/hosted`.
format: 1
name: quickstart
models:
  - model: hf/HuggingFaceTB/SmolLM2-135M-Instruct
    settings: {max_tokens: 192}
conditions: [control, e_prime, no_have, elaborated, neutral_ban]
tasks:
  - {task: syllogisms, count: 6}
  - {task: math_word_problems, count: 6}
temperatures: [0]
retries: {e_prime: 1}
