format: 1
description: Words that replies use often, and that carry little meaning.
ban: [step, now, so, clear, thus, note]
tags: {frequency: frequent, meaning: light}
