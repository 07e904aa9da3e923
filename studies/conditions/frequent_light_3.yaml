format: 1
description: Words that replies use often, and that carry little meaning.
ban: [also, key, however, just, specifically, especially]
tags: {frequency: frequent, meaning: light}
