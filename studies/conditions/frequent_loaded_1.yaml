format: 1
description: Words that replies use often, and that carry the reasoning.
ban: [conclusion, cause, category, argument, possible, requires]
tags: {frequency: frequent, meaning: loaded}
