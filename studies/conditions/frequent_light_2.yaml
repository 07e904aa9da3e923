format: 1
description: Words that replies use often, and that carry little meaning.
ban: [therefore, significant, specific, indeed, critical, actually]
tags: {frequency: frequent, meaning: light}
