conditions:
- control
- neutral_ban
format: 1
models:
- args:
    stop_token: END
  model: vllm/org/model
name: sums
tasks:
- items: sums.jsonl
  task: custom
temperatures:
- 0
