# All 130 core items under the six ban conditions, on a model that runs on two CPU cores.
# docs/benchmarks.md has the result.
format: 1
name: smollm2
models:
  - model: hf/HuggingFaceTB/SmolLM2-135M-Instruct
    settings: {max_tokens: 192}
conditions: [control, e_prime, no_have, elaborated, neutral_ban, placebo_ban]
tasks:
  - syllogisms
  - causal_reasoning
  - analogical_reasoning
  - classification
  - epistemic_calibration
  - ethical_dilemmas
  - math_word_problems
temperatures: [0]
retries: 0
primary: [e_prime, no_have, elaborated, neutral_ban, placebo_ban]
