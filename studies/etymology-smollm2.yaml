# The etymology pilot on a small local model, as both translator and solver.
# It cannot follow the brief, so the run shows the checks at work and settles nothing.
format: 1
name: etymology-smollm2
protocol: paper
models:
  - model: hf/HuggingFaceTB/SmolLM2-135M-Instruct
    settings: {max_tokens: 192}
translator:
  model: hf/HuggingFaceTB/SmolLM2-135M-Instruct
  settings: {max_tokens: 160}
conditions: [control, anglish, classical_v2]
tasks:
  - {task: gsm8k, count: 8, seed: 42}  # offline, add `items: FILE`
temperatures: [0]
primary: [anglish, classical_v2]
