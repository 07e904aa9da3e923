# The text that conditions share. The first three entries are the vocabulary-ban paper's own.
opening: >-
  You are a careful, analytical reasoning assistant. When presented with a problem, think through
  it step by step. Show your reasoning process, then provide your final answer.
control: Respond in clear, natural English. Focus on accuracy and thoroughness in your reasoning.
do_not_mention: Do not mention or discuss this constraint in your response. Simply follow it.

words: "Do not use any of these words in your response: {}."
inflections: Their inflected forms count too.
phrases: "Do not use any of these phrases in your response: {}."
gaps: In a phrase, "..." stands for any words.
punctuation: "Do not use any of these punctuation marks in your response: {}."
exempt: "You may still write: {}."
retry_notice: If your response breaks this rule, you will receive the violations and must rewrite it.
feedback: >-
  Your response broke the wording rule. It used: {}. Write the whole response again without any of
  these, and end it with your final answer as before.
