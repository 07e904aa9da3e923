# Does a ban act on a model before instruction tuning, as it does after (the ban paper's section 4.5)?
# Both twins get the same examples. The table effects_by_group has the difference between them.
# With these examples level 0 is too easy for a tuned model, so a pilot finds each twin's level.
# Detectable effect: 3.8 points. Calls: 3,680 to 3,920. Cost: no price.
format: 1
name: theory-tuning
models:
  - model: hf/HuggingFaceTB/SmolLM2-1.7B
    tier: base
    settings: {max_tokens: 320, stop_seqs: ["\nuser:"]}  # a base model would write the next turn too
  - model: hf/HuggingFaceTB/SmolLM2-1.7B-Instruct
    tier: tuned
    settings: {max_tokens: 320}
conditions:
  - conditions/few_shot.yaml
  - conditions/few_shot.yaml+neutral_ban
  - conditions/few_shot.yaml+placebo_ban
baseline: few_shot
answer_request: false  # the examples show the form
tasks:
  - {task: math_word_problems, items: generated, difficulty: auto, count: 600}
temperatures: [0]
primary: [few_shot+neutral_ban]
