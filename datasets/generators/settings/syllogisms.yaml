question: >-
  Take the premises as true, whatever you know of the real world, and read "some" as "at least
  one". Does the conclusion follow necessarily from the premises alone?

# Level n uses the first n wordings of a form.
wordings:
  all: ["All {0} are {1}.", "There are no {0} that are not {1}.", "Only {1} are {0}."]
  no: ["No {0} are {1}.", "There are no {0} that are {1}.", "None of the {0} are {1}."]
  some: ["Some {0} are {1}.", "There are some {0} that are {1}."]
  some_not: ["Some {0} are not {1}.", "There are some {0} that are not {1}.", "Not all {0} are {1}."]
  all_that: ["All {0} that are {1} are also {2}."]
  all_either: ["All {0} are {1} or {2}, or both."]
  no_both: ["No {0} are both {1} and {2}."]

nonsense: [
  blickets, dorvles, fendles, glorps, hurbs, jandles, kwims, lorbs, morvins, narps, plovets, quabs,
  rindles, snorbs, tulvers, vorps, wazzles, yimbles, zorks, brastles, crindles, drupples, flimps,
  grobbets, moffles, pazzocks, skevs, trallops, vimmets, zebbles,
]

# Traits for any domain, which levels 4 to 8 draw on too.
more_traits: [advertised, admired, measured, sketched, numbered, studied, filmed, local, familiar,
  sponsored]

# The groups of a domain have no member in common. Its traits imply nothing about one another.
domains:
  - noun: animals
    groups:
      birds: [sparrows, owls, penguins, parrots, swans]
      mammals: [horses, otters, rabbits, wolves, camels]
      reptiles: [lizards, cobras, tortoises, crocodiles]
      insects: [beetles, ants, moths, wasps]
    traits: [tagged, rescued, photographed, nocturnal, protected, imported, timid, spotted]
  - noun: plants
    groups:
      trees: [oaks, pines, maples, birches, elms]
      grasses: [bamboos, ryegrasses, fescues]
      cacti: [saguaros, prickly pears]
    traits: [potted, labelled, fragrant, hardy, imported, rare, pruned, fast-growing]
  - noun: vehicles
    groups:
      boats: [canoes, yachts, ferries, kayaks]
      cars: [hatchbacks, limousines, sedans]
      aircraft: [helicopters, gliders, airliners, biplanes]
    traits: [insured, rented, repainted, inspected, imported, blue, noisy, second-hand]
  - noun: instruments
    groups:
      string instruments: [violins, cellos, harps, banjos]
      wind instruments: [flutes, oboes, trumpets, clarinets]
      drums: [bongos, timpani, congas]
    traits: [borrowed, antique, handmade, insured, polished, engraved, repaired, costly]
  - noun: foods
    groups:
      fruits: [apples, plums, mangoes, cherries, pears]
      root vegetables: [carrots, parsnips, turnips, radishes]
      pastries: [croissants, eclairs, strudels]
    traits: [organic, discounted, imported, chilled, wrapped, seasonal, popular, prize-winning]
  - noun: objects
    groups:
      tools: [hammers, chisels, saws, screwdrivers]
      garments: [shirts, coats, skirts, sweaters]
      pieces of furniture: [sofas, wardrobes, desks, armchairs]
    traits: [donated, catalogued, damaged, heavy, handmade, grey, valuable, dusty]
  - noun: buildings
    groups:
      places of worship: [cathedrals, mosques, synagogues, chapels]
      dwellings: [cottages, bungalows, villas]
      industrial buildings: [factories, foundries, sawmills]
    traits: [restored, floodlit, insured, whitewashed, surveyed, historic, draughty, fenced]
  - noun: materials
    groups:
      metals: [steels, bronzes, brasses]
      fabrics: [velvets, tweeds, satins]
      rocks: [granites, limestones, basalts]
    traits: [recycled, tested, imported, scarce, durable, certified, costly, glossy]
