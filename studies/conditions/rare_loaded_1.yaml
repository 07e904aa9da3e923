format: 1
description: Words that replies seldom use, and that would carry the reasoning.
ban: [corollary, conjecture, surmise, engender, covariate, homologous]
tags: {frequency: rare, meaning: loaded}
