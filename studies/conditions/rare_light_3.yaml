format: 1
description: Words that replies seldom use, and that carry little meaning.
ban: [terribly, immensely, downright, jolly, decidedly, withal]
tags: {frequency: rare, meaning: light}
