# The etymology paper's stochastic validation. This is etymology-musr.yaml with `validation` added.
# It has the same name and so the same folder: after that study, only the variants are paid for.
format: 1
name: etymology-musr
protocol: paper
models:
  - {model: openrouter/x-ai/grok-4-fast, tier: top}
  - {model: openrouter/x-ai/grok-4.1-fast, tier: top}
  - {model: openrouter/google/gemini-2.5-flash, tier: mid}
  - {model: openrouter/deepseek/deepseek-chat-v3-0324, tier: mid}
  - {model: openrouter/mistralai/mistral-large-2512}  # in no tier of Table 10
  - {model: openrouter/anthropic/claude-haiku-4.5, tier: lower}
  - {model: openrouter/meta-llama/llama-3.3-70b-instruct, tier: lower}
  - {model: openrouter/amazon/nova-2-lite-v1, tier: lower}
translator: openrouter/deepseek/deepseek-v3.2
# judge: openrouter/openai/gpt-4o  # flags rewrites that add, drop or change a fact
conditions:
  - control
  - clarified_baseline
  - anglish
  - anglish_minimal
  - classical_v2
  - classical_minimal
  - paraphrase
tasks:
  - musr  # offline: {task: musr, items: FILE}
temperatures: [0]
max_tokens: 8192  # the paper gives no cap, and some of these models reason at length
primary: [anglish_minimal, classical_minimal]

validation:
  conditions: [anglish, anglish_minimal, classical_v2, classical_minimal, paraphrase]
  targets: 10  # the most hurt items, and as many of the most helped
  variants: 3
  temperature: 0.7
  # Two controls for selection, which the paper lacks
  random: 10
  split_models: true
