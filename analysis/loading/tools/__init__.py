"""Results of other tools. Each format is one reader that gives `Result`s."""
