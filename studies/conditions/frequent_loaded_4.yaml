format: 1
description: Words that replies use often, and that carry the reasoning.
ban: [means, mechanism, factor, relationship, claims, difference]
tags: {frequency: frequent, meaning: loaded}
