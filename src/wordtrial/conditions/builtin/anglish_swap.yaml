format: 1
description: The input with Latinate words swapped for Germanic ones, from a table.
rewrite: {table: anglish}
