# Does E-Prime act because the model is told, or because the words are missing (the ban paper's
# section 4.2)? Telling and preventing are crossed. docs/benchmarks.md has the result.
# Detectable effect: 10.0 points. Calls: 1,536. Cost: no price.
format: 1
name: told-or-prevented
models:
  - model: hf/HuggingFaceTB/SmolLM2-360M-Instruct
    settings: {max_tokens: 192}
factors:
  told: {"no": control, "yes": e_prime_wordings}
  prevented: {"no": control, "yes": conditions/e_prime_enforced.yaml}
tasks:
  - {task: math_word_problems, items: generated, difficulty: 0, count: 384}
temperatures: [0]
retries: 0
