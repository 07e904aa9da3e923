format: 1
description: Words that replies use often, and that carry the reasoning.
ban: [follows, causal, necessarily, explanation, result, evidence]
tags: {frequency: frequent, meaning: loaded}
