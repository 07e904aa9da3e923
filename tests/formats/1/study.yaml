format: 1
name: format-1
models:
  - {model: openai/gpt-4o, label: scripted, tier: small}
translator: openai/gpt-4o-mini
conditions: [control, rule.yaml, anglish]
tasks:
  - {task: custom, items: items.csv}
temperatures: [0, 0.7]
primary: [rule]
margin_pp: 5
