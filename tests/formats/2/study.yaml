format: 1
name: format-2
models:
  - {model: openai/gpt-4o, label: scripted}
conditions: [control, terse.txt, swap.yaml]
tasks:
  - {task: custom, items: items.csv}
temperatures: [0, 0.7]
margin_pp: 5
