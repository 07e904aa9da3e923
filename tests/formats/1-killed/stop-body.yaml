conditions:
- control
- neutral_ban
format: 1
models:
- model: openai/gpt-4o
  settings:
    extra_body:
      stop_token: END
name: sums
tasks:
- items: sums.jsonl
  task: custom
temperatures:
- 0
