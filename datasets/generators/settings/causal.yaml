# Within a setting, any label could plausibly act on any other, so that names give nothing away.

mechanism_terms: >-
  Each rule below says how one of them is controlled by others, and control runs only in that
  direction. Those without a rule are set from outside.
override: >-
  Suppose that {0} now overrides the rule for {1}, so that it is {2} whatever else happens. The
  other rules and the outside settings stay as they are. Once everything has settled, which of
  these is true?

mechanisms:
  - opening: The lamps of a stage set are wired together.
    part: the {} lamp
    states: [on, off]
    agent: an electrician
    labels: [red, blue, green, amber, white, violet, pink, orange, yellow, gold, silver, teal]
  - opening: The valves of a brewery work automatically.
    part: the {} valve
    states: [open, closed]
    agent: a brewer
    labels: [steam, mash, drain, cellar, kettle, filter, rinse, yeast, cooling, bypass, relief, bottling]
  - opening: The signals of a railway are interlocked.
    part: the {} signal
    states: [red, green]
    agent: a controller
    labels: [tunnel, bridge, depot, harbour, quarry, summit, junction, yard, viaduct, river, forest, mill]
  - opening: The genes of a newly found microbe regulate one another.
    part: gene {}
    states: [active, silent]
    agent: a biologist
    labels: [korA, melB, tavC, ruxD, pelE, sifF, dorG, nabH, wexJ, lumK, hipL, zanM]
  - opening: The doors of a museum are run by a security system.
    part: the {} door
    states: [locked, unlocked]
    agent: a guard
    labels: [vault, lobby, archive, garden, roof, gallery, office, cellar, library, workshop, kitchen, shop]
  - opening: The features of an app depend on one another.
    part: the {} feature
    states: [enabled, disabled]
    agent: a developer
    labels: [search, chat, export, backup, preview, sharing, calendar, map, voice, history, billing, reminder]
  - opening: The pumps that drain a marsh are linked.
    part: the {} pump
    states: [running, idle]
    agent: an engineer
    labels: [north, south, east, west, meadow, orchard, village, canal, dyke, ferry, chapel, windmill]
  - opening: The flood barriers of a city move automatically.
    part: the {} barrier
    states: [raised, lowered]
    agent: an operator
    labels: [market, castle, station, college, dock, abbey, park, museum, stadium, airport, hospital, theatre]

influence_terms: >-
  All the direct influences are listed below. Each quantity also varies for reasons of its own,
  which are unrelated to those of the others.
verbs: [influences, affects]
questions:
  experiment: >-
    In an experiment, {subject} is changed by direct intervention, while {others} is held fixed by
    direct intervention. Which of these could change as a result?
  adjustment: >-
    An analyst wants to estimate the total effect of {subject} on {others} from observations alone,
    and can adjust for only one other quantity. Adjusting for which of these would give an unbiased
    estimate?
  independence: >-
    An analyst, who intervenes in nothing, looks only at records that share the same values for
    {others}. Within those records, which of these must be statistically independent of {subject}?
reasons:
  experiment: >-
    of the options, only {key} is reached from {subject} by a chain of influences that avoids
    {others}.
  adjustment: >-
    of the options, only {key} blocks every back-door path from {subject} to {others} without being
    an effect of {subject}.
  independence: of the options, only {key} is d-separated from {subject} given {others}.

influences:
  - opening: An economist has mapped how prices on an island affect one another.
    quantity: the price of {}
    labels: [barley, timber, wool, salt, copper, fish, coal, cheese, rope, leather, honey, glass]
  - opening: An ecologist has mapped how the populations of a lake affect one another.
    quantity: the {} population
    labels: [perch, pike, snail, heron, frog, eel, mayfly, carp, otter, crayfish, newt, leech]
  - opening: An engineer has mapped how load spreads among a company's servers.
    quantity: the load on the {} server
    labels: [mail, search, billing, login, video, backup, report, chat, image, payroll, map, print]
  - opening: A laboratory has mapped how the proteins of a cell affect one another.
    quantity: the level of {}
    labels: [arvin, belsin, cortin, dexin, elfrin, fulmin, galvin, hestin, ivorin, jasprin, kelpin, lorin]
  - opening: A planner has mapped how traffic spreads through a town.
    quantity: the traffic on {}
    labels: [Mill Lane, High Street, Park Road, Quay Street, Abbey Road, Kiln Way, Elm Avenue,
      Fort Hill, Canal Street, Ash Grove, Union Road, Bank Street]
  - opening: A technician has mapped how pressure passes among the tanks of a chemical plant.
    quantity: the pressure in the {} tank
    labels: [feed, buffer, mixing, settling, overflow, cooling, reserve, rinse, vapour, brine, solvent, waste]
  - opening: A retailer has mapped how demand for one product affects demand for others.
    quantity: the demand for {}
    labels: [tents, boots, maps, stoves, torches, jackets, ropes, kayaks, helmets, flasks, gloves, backpacks]
  - opening: A city council has mapped how rents in its districts affect one another.
    quantity: the rent in {}
    labels: [Ashby, Brook End, Carlow, Denton, Eastgate, Fairlea, Glenside, Highfield, Ivybank,
      Kingsmead, Lowther, Marsham]
