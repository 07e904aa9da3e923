format: 1
description: Words that replies seldom use, and that carry little meaning.
ban: [awfully, incidentally, frankly, assuredly, forsooth, marvellous]
tags: {frequency: rare, meaning: light}
