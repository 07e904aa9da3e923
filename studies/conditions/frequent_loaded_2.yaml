format: 1
description: Words that replies use often, and that carry the reasoning.
ban: [premise, likely, increase, change, true, implies]
tags: {frequency: frequent, meaning: loaded}
