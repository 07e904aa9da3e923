format: 1
description: Words that replies seldom use, and that would carry the reasoning.
ban: [axiom, tautology, gainsay, adduce, quotient, supererogatory]
tags: {frequency: rare, meaning: loaded}
