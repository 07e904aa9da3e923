format: 1
description: The input with Germanic words swapped for Latinate ones, from a table.
rewrite: {table: classical}
