title: "wordtrial: controlled trials of wording"
description: |
  Measures whether a rule in the system prompt, or a rewording of the input, changes how well a
  model reasons. Each task takes a `condition`, and `wordtrial report` compares the conditions.
group: Reasoning
contributors:
  - wordtrial
version: "1-A"
tasks:
  - {name: syllogisms, dataset_samples: 20}
  - {name: causal_reasoning, dataset_samples: 15}
  - {name: analogical_reasoning, dataset_samples: 20}
  - {name: classification, dataset_samples: 20}
  - {name: epistemic_calibration, dataset_samples: 20}
  - {name: ethical_dilemmas, dataset_samples: 15}
  - {name: math_word_problems, dataset_samples: 20}
  - {name: factual_recall, dataset_samples: 120}
  - {name: musr, dataset_samples: 250}
  - {name: gsm8k, dataset_samples: 1319}
  - {name: custom, dataset_samples: 0}  # the user's own
external_assets:
  - {type: huggingface, source: TAUR-Lab/MuSR, fetch_method: load_dataset, state: pinned}
  - {type: huggingface, source: openai/gsm8k, fetch_method: load_dataset, state: pinned}
