conditions:
- control
- neutral_ban
format: 1
models:
- openai/gpt-4o
name: sums
tasks:
- count: 3
  task: mine.py@theirs
temperatures:
- 1
