format: 1
rewrite: {table: anglish, share: 50%}
