format: 1
rewrite: {table: classical, share: 25%}
