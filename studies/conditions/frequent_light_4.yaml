format: 1
description: Words that replies use often, and that carry little meaning.
ban: [directly, let's, entirely, significantly, overall, first]
tags: {frequency: frequent, meaning: light}
