"""How an analysis shows its table: headers and rounding, the grid of cells, and figures."""
