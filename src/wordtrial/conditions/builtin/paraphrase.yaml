format: 1
description: The input reworded in its own register, to tell a register's effect from a rewrite's.
rewrite:
  register: same
  depth: full
  brief: >-
    Reword the text. Change about one word in five to another that means the same and is just as
    common and just as formal, so that the result is neither plainer nor more learned than the
    original. You may rephrase within a sentence so that it reads naturally.
