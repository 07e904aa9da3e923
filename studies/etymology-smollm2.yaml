# Control against both swaps, on a model that runs on two CPU cores. That model is at chance on the
# paper's mysteries, so these are 60 model-written sums, most with words that both tables can swap.
# docs/benchmarks.md has the result.
# Detectable effect: 17.5 points. Calls: 163. Cost: no price.
format: 1
name: etymology-smollm2
system_prompt: prompts/etymology.txt
answer_request: 'Give your reasoning first. Then end with a last line "ANSWER: X", where X is the number alone.'
models:
  - model: hf/HuggingFaceTB/SmolLM2-360M-Instruct
    settings: {max_tokens: 256}
conditions: [control, anglish_swap, classical_swap]
tasks:
  - {task: custom, items: items/worded_sums.csv}
temperatures: [0]
primary: [anglish_swap, classical_swap]
