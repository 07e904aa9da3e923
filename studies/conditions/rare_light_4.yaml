format: 1
description: Words that replies seldom use, and that carry little meaning.
ban: [exceedingly, tremendously, utterly, mighty, positively, thereupon]
tags: {frequency: rare, meaning: light}
