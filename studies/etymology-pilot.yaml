# The etymology paper's pilot: 3 models x 3 conditions x 50 GSM8K problems = 450 trials.
# The paper names neither its 50 problems nor its prompts, so the draw and the briefs are ours.
format: 1
name: etymology-pilot
protocol: paper
models:
  - openrouter/deepseek/deepseek-v3.2
  - openrouter/google/gemini-2.5-flash-lite
  - openrouter/meta-llama/llama-3.3-70b-instruct
translator: openrouter/anthropic/claude-opus-4.5
conditions: [control, anglish, classical_v2]
tasks:
  - {task: gsm8k, count: 50, seed: 42}  # offline, add `items: FILE`
temperatures: [0]
primary: [anglish, classical_v2]
