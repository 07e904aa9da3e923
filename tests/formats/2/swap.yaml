format: 1
rewrite: {table: {purchase: buy, inquire: ask}, share: 100%}
