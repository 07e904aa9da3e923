independence: Among {many} from the same {source}, these features occur independently of one another.
check: You test the statement "The {one} is {event}" and find that it is {result}.
report: >-
  You ask {witness} about the statement "The {one} is {event}". {witness}, who answers wrongly
  {error}% of the time, purely at random, says that it is {result}.
echo: A colleague who has only heard {}'s answer tells you the same.
question: To the nearest percent, how confident should you be that the {0} is {1}?

witnesses: [Priya, Marek, Lucia, Tomas, Yuki]

settings:
  - {one: bolt, many: bolts, where: in a warehouse, source: plant,
    sources: [from the Leeds plant, from the Turin plant, from the Gdansk plant, from the Porto plant],
    traits: [scratched, underweight, magnetic, coated, stamped]}
  - {one: apple, many: apples, where: at a market, source: orchard,
    sources: [from the hill orchard, from the river orchard, from the abbey orchard, from the coast orchard],
    traits: [bruised, ripe, waxed, large, labelled]}
  - {one: coin, many: coins, where: in a hoard, source: mint,
    sources: [from the royal mint, from the northern mint, from the harbour mint, from the temple mint],
    traits: [clipped, tarnished, dated, pierced, bent]}
  - {one: message, many: messages, where: in an archive, source: office,
    sources: [from the Cairo office, from the Lima office, from the Oslo office, from the Seoul office],
    traits: [encrypted, urgent, signed, long, translated]}
  - {one: gull, many: gulls, where: on a reserve, source: colony,
    sources: [from the cliff colony, from the dune colony, from the island colony, from the marsh colony],
    traits: [ringed, female, moulting, underweight, vaccinated]}
  - {one: sample, many: samples, where: in a laboratory, source: well,
    sources: [from the farm well, from the school well, from the quarry well, from the village well],
    traits: [cloudy, acidic, salty, chilled, sealed]}
  - {one: claim, many: claims, where: on an insurer's books, source: region,
    sources: [from the northern region, from the southern region, from the eastern region, from the western region],
    traits: [overdue, disputed, handwritten, large, audited]}
  - {one: print, many: prints, where: in a collection, source: workshop,
    sources: [from the Antwerp workshop, from the Basel workshop, from the Lyon workshop, from the Venice workshop],
    traits: [faded, watermarked, framed, numbered, torn]}
  - {one: seedling, many: seedlings, where: in a nursery, source: batch,
    sources: [from the March batch, from the April batch, from the May batch, from the June batch],
    traits: [wilted, variegated, tall, staked, infected]}
  - {one: phone, many: phones, where: at a recycling centre, source: supplier,
    sources: [from the city supplier, from the online supplier, from the overseas supplier, from the trade supplier],
    traits: [cracked, locked, charged, boxed, black]}
