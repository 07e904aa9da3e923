format: 1
description: Words that replies seldom use, and that would carry the reasoning.
ban: [postulate, antinomy, rebut, falsify, aliquot, culpable]
tags: {frequency: rare, meaning: loaded}
