format: 1
description: Words that replies seldom use, and that carry little meaning.
ban: [frightfully, anyhow, admittedly, verily, wholly, splendid]
tags: {frequency: rare, meaning: light}
