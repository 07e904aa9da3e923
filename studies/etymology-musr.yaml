# The etymology paper's main study, with `paraphrase` added as a control for being rewritten:
# 8 models x 7 conditions x 250 murder mysteries = 14,000 trials, on 1,500 rewrites.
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
