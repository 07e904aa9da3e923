format: 1
description: The shared text alone.
