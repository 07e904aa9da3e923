format: 1
description: Words that replies seldom use, and that would carry the reasoning.
ban: [lemma, enthymeme, presuppose, precipitate, stochastic, taxon]
tags: {frequency: rare, meaning: loaded}
