# The vocabulary-ban paper at full size: 6 models x 5 conditions x 130 items x 4 trials = 15,600.
# The items are this project's own. docs/running.md says what providers no longer allow.
format: 1
name: vocabulary-bans
protocol: paper
models:
  - {model: anthropic/claude-sonnet-4-20250514, tier: frontier}
  - {model: openai/gpt-4o-2024-08-06, tier: frontier}
  - {model: google/gemini-2.5-pro, tier: frontier}
  - {model: anthropic/claude-haiku-4-5-20251001, tier: small}
  - {model: openai/gpt-4o-mini, tier: small}
  - {model: google/gemini-2.5-flash-lite, tier: small}
conditions: [control, e_prime, no_have, elaborated, neutral_ban]
tasks:
  - syllogisms
  - causal_reasoning
  - analogical_reasoning
  - classification
  - epistemic_calibration
  - ethical_dilemmas
  - math_word_problems
temperatures: [0, 0.7, 0.7, 0.7]
max_tokens: 2048

primary: [e_prime, no_have, elaborated, neutral_ban]
depth_order: [e_prime, no_have, elaborated, neutral_ban]
predictions:  # the paper's Table 1
  e_prime:
    syllogisms: degrades
    causal_reasoning: improves
    analogical_reasoning: improves
    classification: degrades
    epistemic_calibration: improves
    ethical_dilemmas: improves
    math_word_problems: neutral
